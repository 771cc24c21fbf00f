// Describes a page for `init`: its fields, buttons, choices and functions, and all that it shows.
"use strict";

const { globals } = require("./forge.js");
const { isBox, isField, isVisible, textOf } = require("./form.js");
const { missingScripts } = require("./round.js");

/** More text than this is no result. */
const MAX_TEXT = 4000;

const CLICKABLE =
  "button, [type=submit], [type=button], [role=button], [role=tab], [onclick], a[href^='#'], a:not([href])";

const all = (/** @type {string} */ selector) => [...document.querySelectorAll(selector)];

/**
 * A selector that matches this element alone, by the steadiest of its marks.
 * @param {Element} element
 * @returns {string}
 */
function selectorOf(element) {
  const { id, localName: tag, parentElement: parent } = element;
  const attribute = (/** @type {string} */ name) =>
    element.hasAttribute(name) ? `${tag}[${name}=${JSON.stringify(element.getAttribute(name))}]` : "";
  const marks = [
    // Frameworks number the ids that they make up, and the numbers shift.
    /^[a-z][\w-]*$/i.test(id) && !/-\d+$/.test(id) ? `#${id}` : "",
    ...["name", "data-testid", "aria-label", "placeholder"].map(attribute),
    isBox(element) ? attribute("value") : "",
    element.classList.length > 0 ? `${tag}.${CSS.escape(element.classList[0])}` : "",
    tag,
  ];
  const own = marks.find((mark) => mark && !mark.includes("{") && all(mark).length === 1);
  if (own || !parent) return own ?? tag;
  const place = [...parent.children].filter((other) => other.localName === tag).indexOf(element) + 1;
  return `${selectorOf(parent)} > ${tag}:nth-of-type(${place})`;
}

/** All that a field is called, the surest name first. */
function namesOf(/** @type {import("./form.js").Field} */ field) {
  const marks = ["id", "name", "aria-label", "placeholder"].map((name) => field.getAttribute(name));
  const nearby = [field.previousSibling, field.previousElementSibling, field.parentElement?.previousElementSibling];
  const texts = [...(field.labels ?? []), ...nearby].map((node) => node?.textContent?.trim().slice(0, 60));
  return [...marks, ...texts].filter(Boolean);
}

/** The functions of the page's scripts, with the names of their parameters. */
function functions() {
  return globals().flatMap(([name, { value }]) => {
    const params = typeof value === "function" && /\(([^)]*)\)/.exec(Function.prototype.toString.call(value));
    return params ? [{ name, params: params[1].split(",").map((param) => param.split("=")[0].trim()) }] : [];
  });
}

function survey() {
  const fields = all("input, textarea, select").filter(isField);
  const isOpen = (/** @type {Element} */ field) =>
    isVisible(field) && !field.matches(":disabled, [readonly], [type=submit], [type=button]") && !isBox(field);
  const labelled = (/** @type {Element} */ it) => ({ selector: selectorOf(it), label: textOf([it]) });
  const options = (/** @type {HTMLSelectElement} */ select) =>
    [...select.options]
      .filter(({ value, disabled }) => value && !disabled)
      .map(({ text, value }) => ({ selector: selectorOf(select), label: text, value }));
  const radios = fields.filter((field) => field.type === "radio");
  return {
    fields: fields.filter(isOpen).map((field) => ({ selector: selectorOf(field), names: namesOf(field) })),
    buttons: all(CLICKABLE)
      .filter(isVisible)
      .map(labelled),
    menus: [
      ...fields.filter((field) => field instanceof HTMLSelectElement).map(options),
      ...Object.values(Object.groupBy(radios, ({ name }) => name)).map((group) =>
        group?.map((it) => ({ selector: selectorOf(it), label: textOf(it.labels ?? []) || it.value })),
      ),
    ],
    functions: functions(),
    missing: missingScripts,
  };
}

/** The text of each element that has some of its own, or that holds a list. */
function texts() {
  const hasOwnText = (/** @type {Element} */ element) =>
    [...element.childNodes].some((node) => node instanceof Text && node.data.trim() !== "");
  const isList = (/** @type {Element} */ { children }) =>
    children.length > 1 && [...children].every(({ localName }) => localName === children[0].localName);
  return all("body *")
    .filter((element) => isField(element) || hasOwnText(element) || isList(element))
    .map((element) => /** @type {const} */ ([element, textOf([element])]))
    .filter(([, text]) => text !== "" && text.length <= MAX_TEXT)
    .map(([element, text]) => [selectorOf(element), text]);
}

module.exports = { survey, texts };
