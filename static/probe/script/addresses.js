// Takes queries, fragments and passwords out of the addresses in a text, by the rules of
// `pyengine/probe/addresses.py`. The script's file gets shared before any Python has read it.

/** What follows an address in a stack or a sentence. @param {string} text */
const trailer = (text) => text.slice(-24).match(/(:\d+:\d+)?[)\]',.;:]{0,3}$/)?.[0];

/** @param {string} text */
export const withoutSecrets = (text) =>
  text
    .replace(/\b(data:(\w+\/[\w+.;=-]+)?),.*/g, (all, type) => type + trailer(all))
    .replace(/(=([{[]|"\w)\S*| (?=[^\n"?#]{0,99}&\w+=)|[^\s"<>])+/g, (word) => {
      word = word.replace(/\/\/[^/?#]*@/g, "//");
      const absolute = /^[^?#]*(:\/\/|about:)/.test(word);
      const start = word.search(absolute ? /[?#]/ : /[?#][\w.%&/-]*=|(?<=[\w/])\?\w/);
      if (start < 0) return word;
      return word.slice(0, start) + (/^[\w+.:-]+:\/\/\S*$/.test(text) ? "" : trailer(word));
    });

/** @param {string} json */
export const jsonWithoutSecrets = (json) =>
  json.replace(/"[^"\\]*(\\.[^"\\]*)*"/g, (literal) =>
    /[?#@]|data:/.test(literal) ? JSON.stringify(withoutSecrets(JSON.parse(literal))) : literal,
  );
