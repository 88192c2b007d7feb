// Runs Material's search worker, which the address names, and mends how it cuts a Chinese query.
// That worker never uses the last character of a run, so it looks up 回 for 回放. We add a spare one.
const QUERY = 2;
addEventListener("message", ({ data }) => {
  if (data.type === QUERY) data.data = data.data.replace(/\p{sc=Han}{2,}/gu, "$&々");
});
importScripts(`./${location.search.slice(1)}`);
