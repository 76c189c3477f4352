// Starts the module that the page named. A failure to load must reach the page, and a rejected
// promise alone would not.
self.addEventListener("unhandledrejection", (event) => self.reportError(event.reason));
importScripts(`./${self.name}.js`);
wasm_bindgen({ module_or_path: `./${self.name}_bg.wasm` });
