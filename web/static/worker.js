// Starts the module that the page named. Any failure must reach the page, and a rejected promise
// alone would not.
self.addEventListener("unhandledrejection", (event) => self.reportError(event.reason));

async function start() {
  importScripts(`./${self.name}.js`);
  await wasm_bindgen({ module_or_path: `./${self.name}_bg.wasm` });
}

start().catch(() => {
  const cause = "its code did not load; the network may be down, or may want you to log in";
  postMessage(JSON.stringify({ Broken: cause }));
});
