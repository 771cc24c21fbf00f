// Types, clicks and reads as a player does.
"use strict";

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Field */

/** @returns {element is Field} */
const isField = (/** @type {Element} */ element) => element.matches("input, textarea, select");

/** @returns {element is HTMLInputElement} */
const isBox = (/** @type {Element} */ element) => element.matches("[type=checkbox], [type=radio]");

const isVisible = (/** @type {Element} */ element) =>
  element.checkVisibility({ visibilityProperty: true }) || getComputedStyle(element).display === "contents";

/** What a field's value is once `text` is entered. An option may be given by its label. */
function valueFor(/** @type {Field} */ field, /** @type {string} */ text) {
  if (!(field instanceof HTMLSelectElement)) return text;
  const options = [...field.options];
  const isLabelled = (/** @type {HTMLOptionElement} */ it) => it.text.toLowerCase() === text.toLowerCase();
  return (options.find(({ value }) => value === text) ?? options.find(isLabelled))?.value ?? text;
}

function holds(/** @type {Field} */ field, /** @type {string} */ text) {
  return isBox(field) ? String(field.checked) === text : field.value === valueFor(field, text);
}

/** Enters text, and says whether the field has room for it. */
function enter(/** @type {Field} */ field, /** @type {string} */ text) {
  if (isBox(field)) {
    field.click();
    return holds(field, text);
  }
  if ("maxLength" in field && field.maxLength >= 0 && text.length > field.maxLength) return false;
  // React hides the field's setter behind its own, and ignores an event after a value that was set through that.
  const set = (/** @type {string} */ value) => Reflect.set(Object.getPrototypeOf(field), "value", value, field);
  const before = field.value;
  set(valueFor(field, text));
  if (!holds(field, text)) {
    set(before);
    return false;
  }
  for (const type of ["input", "keyup", "change", "blur", "focusout"]) {
    field.dispatchEvent(new Event(type, { bubbles: type !== "blur" }));
  }
  return true;
}

/** The text that a player sees in some elements, on one line. */
function textOf(/** @type {Iterable<Element>} */ elements) {
  const own = (/** @type {Element} */ element) => {
    if (isField(element)) return element.value;
    return element instanceof HTMLElement ? element.innerText : element.textContent;
  };
  return [...elements].filter(isVisible).map(own).join(" ").replace(/\s+/g, " ").trim();
}

module.exports = { enter, holds, isBox, isField, isVisible, textOf };
