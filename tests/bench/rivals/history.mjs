// Writes a bet history, or checks one as a plain script would: `write|check dice|chain FILE [COUNT]`.
import { createHash, createHmac } from "node:crypto";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";

const [task, kind, file, count] = process.argv.slice(2);
const sha256 = (data) => createHash("sha256").update(data).digest();
const roll = (server, client, nonce) =>
  Math.floor((createHmac("sha256", server).update(`${client}:${nonce}:0`).digest().readUInt32BE(0) / 2 ** 32) * 10001);
const bust = (hash) => {
  const word = parseInt(createHmac("sha256", "salt").update(hash).digest("hex").slice(0, 13), 16);
  return Math.max(100, Math.floor(99 / (1 - word / 2 ** 52)));
};
let hash = Buffer.alloc(32, 0xab);

if (task === "write") {
  writeFileSync(file, kind === "dice" ? "server_seed,client_seed,nonce,roll\n" : "game,bust\n");
  for (let done = 0; done < Number(count); done += 1000) {
    const server = sha256(String(done)).toString("hex");
    let lines = "";
    for (let nth = 0; nth < 1000; nth++) {
      if (kind === "dice") {
        lines += `${server},client${done},${nth},${roll(server, `client${done}`, nth) / 100}\n`;
      } else {
        lines += `${Number(count) - done - nth},${bust(hash) / 100}\n`;
        hash = sha256(hash);
      }
    }
    appendFileSync(file, lines);
  }
} else {
  for (const line of readFileSync(file, "utf8").trimEnd().split("\n").slice(1)) {
    const cells = line.split(",");
    const right = kind === "dice" ? roll(cells[0], cells[1], cells[2]) : bust(hash);
    if (right !== Math.round(Number(cells.at(-1)) * 100)) process.exitCode = 1;
    if (kind === "chain") hash = sha256(hash);
  }
}
