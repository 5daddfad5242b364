
for (const section of document.querySelectorAll("section")) {
  const form = section.querySelector("form");
  form.addEventListener("change", () => {
    const kind = form.elements.kind.value, type = form.elements.type.value;
    let shown = 0;
    for (const item of section.querySelectorAll("li")) {
      item.hidden = (kind !== "" && item.dataset.kind !== kind)
        || (type !== "" && !item.dataset.types.split(" ").includes(type));
      shown += !item.hidden;
    }
    form.querySelector("output").value = shown;
  });
}
