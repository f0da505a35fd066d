// Runs the grammar through the tokenizer that VS Code itself uses.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const path = "syntaxes/imc.tmLanguage.json";
await oniguruma.loadWASM(readFileSync("node_modules/vscode-oniguruma/release/onig.wasm"));
const grammar = await new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: () => Promise.resolve(textmate.parseRawGrammar(readFileSync(path, "utf8"), path)),
}).loadGrammar("source.imc");

/**
 * The highlighted words of a line, each with the first part of its scope.
 * @param {string} line
 * @returns {string}
 */
function highlight(line) {
  const tokens = grammar?.tokenizeLine(line, null).tokens ?? [];
  const word = (/** @type {textmate.IToken} */ token) =>
    token.scopes.slice(1).map((scope) => `${line.slice(token.startIndex, token.endIndex)}=${scope.split(".")[0]}`);
  return tokens.flatMap(word).join(" ");
}

await test("a rule", () => {
  assert.equal(
    highlight('q2 do go -> idm(2) { "a#b": 1e-3, c: rest } # why'),
    'do=keyword ->=keyword idm=support 2=constant "a#b"=string 1e-3=constant rest=constant # why=comment',
  );
});

await test("a keyword that names a state is not a keyword", () => {
  assert.equal(highlight("start -> { time: 5% }"), "->=keyword 5%=constant");
  assert.equal(
    highlight("query time to start within 1..52"),
    "query=keyword time=keyword to=keyword within=keyword 1=constant ..=keyword 52=constant",
  );
});
