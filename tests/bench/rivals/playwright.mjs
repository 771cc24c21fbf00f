// Checks the plain test page with Playwright: `playwright.mjs form|evaluate FILE COUNT`.
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const pages = new URL("../../fixtures/pages/", import.meta.url);
const { chromium } = createRequire(pages)("playwright-core");
const [way, file, count] = process.argv.slice(2);
const { vectors } = JSON.parse(readFileSync(file, "utf8"));

const executablePath = execSync("command -v chromium || command -v google-chrome").toString().trim();
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage();
await page.route("**", (route) => {
  route.fulfill({ path: new URL(`.${new URL(route.request().url()).pathname}`, pages).pathname });
});
await page.goto("http://bench.localhost/plain.html");

const WAYS = {
  async form(texts) {
    for (const [at, id] of ["#a", "#b", "#c"].entries()) await page.fill(id, texts[at]);
    await page.click("button");
    return page.innerText("output");
  },
  evaluate: (texts) =>
    page.evaluate((texts) => {
      const { document, MutationObserver } = globalThis;
      const output = document.querySelector("output");
      ["a", "b", "c"].forEach((id, at) => (document.getElementById(id).value = texts[at]));
      document.querySelector("button").click();
      return new Promise((resolve) => {
        const observer = new MutationObserver(() => resolve(observer.disconnect() ?? output.innerText));
        observer.observe(output, { childList: true });
      });
    }, texts),
};

for (const { input, expected } of vectors.slice(-count)) {
  const shown = await WAYS[way]([input.server_seed, input.client_seed, String(input.nonce)]);
  if (Math.round(shown * 100) !== expected) process.exitCode = 1;
}
await browser.close();
