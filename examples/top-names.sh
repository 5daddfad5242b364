#!/bin/sh
# The most-mentioned names in tagged dumps, as count, type and name:
#
#     top-names.sh tagged/"$(date +%F)"*.jsonl
#
# Datelines and "Baca juga" teasers are left out. TOP says how many names to show.
set -eu

jq -rn --argjson top "${TOP:-20}" '
  reduce (inputs | (.predicted_entities // .entities)[] | select(.context or .continued | not)) as $e
    ({}; .[$e.type + "\t" + ($e.name // $e.text)] += 1)
  | to_entries | sort_by(-.value, .key) | .[:$top][]
  | "\(.value)\t\(.key)"
' "$@"
