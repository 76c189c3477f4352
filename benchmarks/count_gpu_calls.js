// browser.py puts this before the worker's own script. It reports the WebGPU calls of each job.
{
  let counts = {};
  for (const [owner, method, label] of [
    [GPUComputePassEncoder, "dispatchWorkgroups", "dispatches"],
    [GPUDevice, "createComputePipeline", "compilations"],
    [GPUBuffer, "mapAsync", "read-backs"],
  ]) {
    const original = owner.prototype[method];
    owner.prototype[method] = function (...values) {
      counts[label] = (counts[label] ?? 0) + 1;
      return original.apply(this, values);
    };
  }
  const post = self.postMessage.bind(self);
  self.postMessage = (message) => {
    const event = JSON.parse(message);
    if (event === "Working") counts = {};
    const translation = event.Finished?.Ok?.Translation;
    if (translation) translation.text = { text: translation.text, counts };
    post(JSON.stringify(event));
  };
}
