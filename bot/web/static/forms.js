// Comforts on top of pages that work without them.
const all = (selector) => [...document.querySelectorAll(selector)];
const each = (selector, work) => all(selector).forEach(work);

each("time", (time) => (time.title = new Date(time.dateTime).toLocaleString()));

// Arrow keys change a closed menu at every step, so from the keyboard it takes Enter or the button beside it.
each("[data-submits]", (select) => {
  let stepping = false;
  select.addEventListener("keydown", (event) => {
    if (event.key === "Enter") {
      event.preventDefault();
      select.form.requestSubmit();
    }
    stepping = true;
    setTimeout(() => (stepping = false));
  });
  select.addEventListener("change", () => stepping || select.form.requestSubmit());
});

each("[data-opens]", (opener) =>
  opener.addEventListener("click", (event) => {
    event.preventDefault();
    document.getElementById(opener.dataset.opens).showModal();
  }),
);

each("[data-copies]", (button) => {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copies).textContent);
    button.textContent = "Copied";
  });
});

// Asks where a button says to, and lets a double click send once.
each("form[method=post]", (form) => {
  let sentAt = -Infinity;
  form.addEventListener("submit", (event) => {
    const question = event.submitter?.dataset.confirm;
    if (event.timeStamp - sentAt < 2000 || (question && !confirm(question))) event.preventDefault();
    else sentAt = event.timeStamp;
  });
});

each("[data-tick-all]", (master) => {
  const boxes = all("[name=ticket]");
  const update = (event) => {
    if (event?.target === master) boxes.forEach((box) => (box.checked = master.checked));
    const count = boxes.filter((box) => box.checked).length;
    master.checked = count === boxes.length;
    master.indeterminate = count > 0 && !master.checked;
    each("[data-ticked-count]", (label) => (label.textContent = `${count} ticked`));
  };
  master.form.addEventListener("change", update);
  update();
});

// The way back from a ticket leads to the inbox as it was filtered.
if (document.querySelector("[data-inbox]")) sessionStorage.inbox = location.href;
each("[data-back]", (link) => (link.href = sessionStorage.inbox ?? link.href));
each(".tabs [aria-current], .chips [aria-current]", (tab) => {
  tab.parentElement.scrollLeft = tab.offsetLeft - tab.parentElement.offsetLeft - 60;
});

// Typed text outlives a reload, an assignment or a note. Once the draft has changed, it is only offered.
each("[data-keep]", (box) => {
  const { keep, version } = box.dataset;
  const kept = JSON.parse(sessionStorage.getItem(keep));
  const restore = box.form.querySelector("[data-restore]");
  const save = (text) => {
    const edited = text !== box.defaultValue;
    box.form.classList.toggle("edited", edited);
    if (edited) sessionStorage.setItem(keep, JSON.stringify({ version, text }));
    else sessionStorage.removeItem(keep);
  };
  const bringBack = () => {
    save((box.value = kept.text));
    if (restore) restore.hidden = true;
  };
  const words = (text) => text.replace(/\s+/g, "");
  if (kept?.version === version) bringBack();
  else if (kept && restore && kept.text !== box.value) {
    restore.hidden = all(".message .reply").some((reply) => words(reply.textContent) === words(kept.text));
    restore.addEventListener("click", bringBack);
  }
  box.addEventListener("input", () => save(box.value));
  box.form.addEventListener("reset", () => save(box.defaultValue));
});
if (document.querySelector(".signed-out")) sessionStorage.clear();

each("[data-live-search]", (form) => {
  let latest;
  const search = async () => {
    const mine = (latest = fetch(`${form.action}?${new URLSearchParams(new FormData(form))}`).then((got) => got.text()));
    const page = new DOMParser().parseFromString(await mine, "text/html");
    if (mine !== latest) return;
    const choices = page.getElementById("choices");
    if (choices) document.getElementById("choices").replaceChildren(...choices.childNodes);
    else form.submit(); // The session has ended, or the page failed: show what the server says.
  };
  form.addEventListener("input", search);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    await search();
    document.querySelector(".choices button")?.focus();
  });
});
