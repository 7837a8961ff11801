// @ts-check
"use strict";

/**
 * Narrows the page to the items that hold every word typed.
 * @param {HTMLInputElement} input
 */
function searchWith(input) {
  /** @type {NodeListOf<HTMLElement>} */
  const groups = document.querySelectorAll("[data-group]");
  const index = [...groups].map((group) => {
    /** @type {NodeListOf<HTMLElement>} */
    const items = group.querySelectorAll("[data-item]");
    return { group, items: [...items].map((item) => ({ item, text: "" })) };
  });
  const search = () => {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    /** @type {Set<HTMLElement>} */
    const found = new Set(); // groups nest, so an item may be in two
    for (const { group, items } of index) {
      /** @type {HTMLElement[]} */
      const matches = [];
      for (const entry of items) {
        entry.text ||= `${entry.item.dataset.item} ${entry.item.textContent}`.toLowerCase();
        entry.item.hidden = !words.every((word) => entry.text.includes(word));
        if (!entry.item.hidden) matches.push(entry.item);
      }
      group.hidden = words.length > 0 && matches.length === 0;
      if (words.length > 0 && matches.length <= 3) matches.forEach(unfold);
      for (const item of matches) found.add(item);
    }
    document.body.classList.toggle("searching", words.length > 0);
    const total = found.size;
    const status = document.getElementById("found");
    if (status) {
      status.textContent = words.length === 0 ? "" : total === 0 ? "Nothing matches." : total === 1 ? "1 match" : `${total} matches`;
    }
  };
  input.hidden = false;
  input.addEventListener("input", search);
  // A link's target may be among what the search hides.
  document.addEventListener("click", (event) => {
    if (input.value && event.target instanceof Element && event.target.closest('a[href^="#"]')) {
      input.value = "";
      search();
    }
  });
}

/** @param {HTMLElement | null} item */
function unfold(item) {
  const folded = item?.closest("details");
  if (folded) folded.open = true;
}

/** Opens the folded item that the address names. */
function openTarget() {
  unfold(document.getElementById(location.hash.slice(1)));
}

/**
 * Sends a form once, and keeps what was typed in this tab.
 * @param {HTMLFormElement} form
 */
function guard(form) {
  /** @type {NodeListOf<HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement>} */
  const fields = form.querySelectorAll("[data-keep]");
  // A draft is kept for as long as the tab, and for one account. Anything else only until the next sign-in.
  const { draft, sent, once } = form.dataset;
  const key = (/** @type {string} */ name) => `${location.pathname} ${draft ?? ""} ${name}`;
  const save = () => fields.forEach((field) => sessionStorage.setItem(key(field.name), field.value));
  const restore = () => fields.forEach((field) => (field.value = sessionStorage.getItem(key(field.name)) ?? field.value));
  if (draft === undefined) {
    if (new URLSearchParams(location.search).has("resumed")) restore();
    for (const field of fields) sessionStorage.removeItem(key(field.name));
  } else {
    if (sent === undefined) restore();
    else save();
    form.addEventListener("input", save);
  }
  // Going back to this page, or reloading it, then asks for it anew instead of sending its form again.
  if (once !== undefined) history.replaceState(null, "");
  let sentAt = -Infinity;
  form.addEventListener("submit", (event) => {
    if (event.timeStamp - sentAt < 2000) return event.preventDefault();
    sentAt = event.timeStamp;
    save();
  });
}

const filter = document.getElementById("filter");
if (filter instanceof HTMLInputElement) searchWith(filter);
for (const form of document.forms) if (form.method === "post") guard(form);
openTarget();
addEventListener("hashchange", openTarget);

document.addEventListener("keydown", (event) => {
  const at = event.target;
  const typing = at instanceof HTMLInputElement || at instanceof HTMLTextAreaElement || at instanceof HTMLSelectElement;
  const search = document.querySelector('input[type="search"]');
  if (event.key === "/" && !typing && search instanceof HTMLInputElement) {
    event.preventDefault();
    search.focus();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && at instanceof HTMLTextAreaElement && at.name === "sql") {
    at.form?.requestSubmit();
  }
});
