// Whether WGSL may write to a buffer. Some runtimes declare every buffer `read_write`, weights too.

const TOKEN = /[\p{XID_Continue}]+|\+\+|--|<<=|>>=|[-+*/%&|^<>=!]=|&&|\S/gu;
const ASSIGNING = /^(\+\+|--|([-+*/%&|^]|<<|>>)?=)$/;
const COMMENT_START = /\/\*|\/\/[^\n-\r\x85\u2028\u2029]*/g;
const BLOCK_COMMENT_MARK = /\/\*|\*\//g;

/** @param {string} code Its block comments may nest, so no one pattern finds their ends. */
export function withoutComments(code) {
  let [kept, at, depth] = ["", 0, 0];
  for (;;) {
    const pattern = depth ? BLOCK_COMMENT_MARK : COMMENT_START;
    pattern.lastIndex = at;
    const mark = pattern.exec(code);
    if (!depth) kept += `${code.slice(at, mark?.index)} `;
    if (!mark) return kept;
    depth += Number(mark[0] === "/*") - Number(mark[0] === "*/");
    at = pattern.lastIndex;
  }
}

/**
 * It errs only towards yes: any pointer counts, as does a local variable of the same name.
 * @param {string} code With no comments.
 * @returns {Set<string>} The names that are assigned to, or of which a pointer is taken.
 */
export function writtenNames(code) {
  const tokens = code.match(TOKEN) ?? [];
  const written = new Set();
  const lengthIsBuiltIn = !/\bfn\s+arrayLength\b/.test(code);
  tokens.forEach((token, at) => {
    if (token === "&" && !(lengthIsBuiltIn && tokens[at - 2] === "arrayLength")) {
      while (tokens[++at] === "(");
      written.add(tokens[at]);
    } else if (ASSIGNING.test(token)) {
      written.add(rootBefore(tokens, at));
    }
  });
  return written;
}

/** @type {(tokens: string[], at: number) => string} The `a` of `(a[i]).b[j]`, which ends at `at`. */
function rootBefore(tokens, at) {
  for (let depth = 0; --at > 0; ) {
    if (tokens[at] === "]") depth++;
    else if (tokens[at] === "[") depth--;
    else if (depth || tokens[at] === ")") continue;
    else if (tokens[at - 1] === ".") at--;
    else break;
  }
  return tokens[at];
}
