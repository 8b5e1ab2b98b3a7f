// @ts-check
// Loaded into each process of `node --test`. In one that runs a test file, it notes
// beside itself that the file began, whether it ran to its end, and each failure that JUnit XML leaves out.
"use strict";

if (process.env.NODE_TEST_CONTEXT) {
  const { openSync, writeSync } = require("node:fs");
  const { setImmediate } = require("node:timers");
  const { Readable } = require("node:stream");
  const { pathToFileURL } = require("node:url");
  const notes = openSync(`${__dirname}/watched`, "a");
  const path = process.argv[1];
  const file = JSON.stringify(path);

  // What the tests start may end as it likes.
  process.env.NODE_OPTIONS = process.env.NODE_OPTIONS?.replace(`--require ${JSON.stringify(__filename)}`, "");

  // A suite or a test with others inside it is reported after them, on a stream that the runner does not expose.
  const emit = Readable.prototype.emit;
  let nesting = 0;
  Readable.prototype.emit = function (/** @type {string} */ event, /** @type {any} */ test) {
    if (event === "test:pass" || event === "test:fail") {
      const ownFault = event === "test:fail" && test.todo === undefined && test.details.error.failureType !== "subtestsFailed";
      if (ownFault && test.nesting < nesting) writeSync(notes, `failed ${JSON.stringify(test.name)}\n`);
      nesting = test.nesting;
    }
    return emit.apply(this, /** @type {any} */ (arguments));
  };

  /** @type {boolean} Whether the process has run out of work, as against being ended. */
  let drained = false;
  /** @type {boolean} Whether the file itself ran to its last line, which a top-level await may not let it. */
  let loaded = false;
  writeSync(notes, `began ${file}\n`);
  process.once("beforeExit", () => {
    if (process.mainModule) loaded = process.mainModule.loaded;
    else import(pathToFileURL(path).href).then(() => (loaded = true), () => {}); // a module runs only once
  });
  process.on("beforeExit", () => {
    drained = true;
    setImmediate(() => (drained = false)).unref(); // runs only if more work turns up
  });
  process.on("exit", () => {
    if (drained && loaded) writeSync(notes, `ended ${file}\n`);
  });
}
