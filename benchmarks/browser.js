// Runs in a page of the site, for browser.py.

/** Doctora's worker, driven as the page drives it. */
async function startDoctora(name) {
  const worker = new Worker("worker.js", { name });
  const until = (key) =>
    new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => {
        const event = JSON.parse(data);
        if (event.Broken || event.Unloadable || event.Refused) reject(data);
        if (event === key || event[key]) resolve(event[key]);
      };
    });
  await until("Ready");
  const [{ files, language }] = (await (await fetch("site.json")).json()).models;
  window.doctora = async (text, isPatched) => {
    const patches = isPatched ? files.patches : [];
    const system = { files: { ...files, patches: [] }, language, pipeline: "unguarded", patches };
    worker.postMessage(JSON.stringify({ Job: { system, work: { Translate: { text, beam: 1, choices: {} } } } }));
    return (await until("Answered")).answer.Translation.text;
  };
}

/** ONNX Runtime Web, which gets and gives tokens, so that its time has no tokenizer in it. */
async function startPeer() {
  const ort = await import(new URL("peer/ort.wasm.min.mjs", location.href));
  const encoder = await ort.InferenceSession.create("peer/encoder.onnx");
  const decoder = await ort.InferenceSession.create("peer/decoder.onnx");
  const integers = (values) => new ort.Tensor("int64", BigInt64Array.from(values, BigInt), [values.length]);
  const pasts = decoder.inputNames.filter((name) => name.startsWith("past"));
  window.peer = async (source) => {
    const inputs = { ...(await encoder.run({ tokens: integers(source) })), token: integers([0]) };
    for (const name of pasts) inputs[name] = new ort.Tensor("float32", [], [8, 0, 64]);
    const target = [];
    while (target.at(-1) !== 1 && target.length < 100) {
      const outputs = await decoder.run(inputs);
      for (const name of pasts) inputs[name] = outputs[name.replace("past", "present")];
      inputs.token = outputs.next;
      target.push(Number(outputs.next.data[0]));
    }
    return target;
  };
}

async function timed(work) {
  const started = performance.now();
  return { output: await work(), milliseconds: performance.now() - started };
}

Object.assign(window, { startDoctora, startPeer, timed });
