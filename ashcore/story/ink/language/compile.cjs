// Compiles ink with inkjs, and notes the file and line of everything in the result.
// Reads {name, files: {name: text}} on standard input, and writes one JSON object.
const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { join } = require("node:path");

function compile({ name, files }) {
  let ink;
  try {
    ink = createRequire(join(process.cwd(), "story.js"))("inkjs/full");
  } catch {
    return { noCompiler: true };
  }
  const errors = [];
  const missing = [];
  const fileHandler = {
    ResolveInkFilename: (file) => file,
    LoadInkFileContents(file) {
      if (!Object.hasOwn(files, file)) missing.push(file);
      return Object.hasOwn(files, file) ? files[file] : "";
    },
  };
  const ERROR = 2;
  const errorHandler = (message, type) => type === ERROR && errors.push(message);
  let story;
  try {
    const options = new ink.CompilerOptions(name, [], false, errorHandler, fileHandler);
    story = new ink.Compiler(files[name], options).Compile();
  } catch (error) {
    if (!errors.length) errors.push(`${name}: ${error.message}`);
  }
  if (missing.length) return { missing };
  if (errors.length) return { errors };

  const lines = {};
  function visit(item, path) {
    const source = item.debugMetadata;
    if (source) lines[path] = [source.fileName ?? name, source.startLineNumber];
    const below = (step) => (path ? `${path}.${step}` : `${step}`);
    item.content?.forEach((child, index) => visit(child, below(child.hasValidName ? child.name : index)));
    item.namedOnlyContent?.forEach((child, key) => visit(child, below(key)));
  }
  visit(story.mainContentContainer, "");
  return { compiled: story.ToJson(), lines };
}

process.stdout.write(JSON.stringify(compile(JSON.parse(readFileSync(0, "utf8")))));
