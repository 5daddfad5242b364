"""seqeval's scores by type and overall, of the last two columns of a file with tabs."""

import sys

from columns import read_sentences
from seqeval.metrics import classification_report

rows = [[line.split("\t") for line in lines] for lines in read_sentences(sys.argv[1])]
gold, predicted = ([[row[column] for row in own] for own in rows] for column in (-2, -1))
print(
    f"{100 * classification_report(gold, predicted, output_dict=True)['micro avg']['f1-score']:.4f}"
)
