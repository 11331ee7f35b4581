// Runs inside the page. Times from an input event to the frame after the last change in what is drawn.
(() => {
  const IDLE_MS = 300; // without a change before the page counts as idle; not part of the measured time
  const queryAll = (selector, root = document) => [...root.querySelectorAll(selector)];
  const getCharts = () => queryAll("[data-testid=stVegaLiteChart]");
  const getMarks = (chart) => queryAll("g.role-mark path", chart);
  const getShape = (mark) => mark.getAttribute("d") + mark.getAttribute("transform");
  const getTime = () => performance.timeOrigin + performance.now();
  let lastSnapshot = "", isFramePending = false, canvasDrawingCount = 0;
  let inputTime = null, paintTime = null, lastBusyTime = 0;

  const takeSnapshot = () =>
    getCharts().flatMap(getMarks).map(getShape).join() +
    canvasDrawingCount +
    document.querySelector("[data-testid=stMain]")?.textContent;

  const isBusy = () =>
    !document.querySelector("[data-test-script-state=notRunning]") ||
    document.querySelector("[data-stale=true], [data-testid=stSkeleton]") ||
    getCharts().some((chart) => !chart.querySelector("g.role-mark path, canvas.marks"));

  function recordFrame() {
    isFramePending = false;
    const time = getTime(), current = takeSnapshot();
    if (current !== lastSnapshot) [lastSnapshot, paintTime, lastBusyTime] = [current, time, time];
  }

  function scheduleFrame() {
    if (isFramePending) return;
    isFramePending = true;
    // A message posted from an animation frame arrives once that frame is painted.
    const channel = new MessageChannel();
    channel.port1.onmessage = recordFrame;
    requestAnimationFrame(() => channel.port2.postMessage(null));
  }

  const observer = new MutationObserver(scheduleFrame);
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributeFilter: ["d", "transform"] });

  function recordDrawing() {
    canvasDrawingCount++;
    scheduleFrame();
  }

  // The playground and the path are drawn on canvases, which cause no mutation. They can animate, so only the
  // first frame after each reset is timed.
  const { prototype } = CanvasRenderingContext2D, { stroke } = prototype;
  function recordStroke(...args) {
    prototype.stroke = stroke;
    recordDrawing();
    stroke.apply(this, args);
  }
  prototype.stroke = recordStroke;

  // Vega clears a chart's canvas each time that it draws it.
  const { clearRect } = prototype;
  prototype.clearRect = function (...args) {
    if (this.canvas.matches?.(".marks")) recordDrawing();
    clearRect.apply(this, args);
  };

  for (const type of ["keydown", "pointerdown", "change"])
    addEventListener(type, (event) => (inputTime ??= performance.timeOrigin + event.timeStamp), true);

  window.paintTimer = {
    reset() {
      prototype.stroke = recordStroke;
      [lastSnapshot, inputTime, paintTime] = [takeSnapshot(), null, null];
    },
    getInputTime: () => inputTime,
    getResult() {
      if (isFramePending || isBusy()) lastBusyTime = getTime();
      return paintTime && getTime() - lastBusyTime > IDLE_MS && { inputTime, paintTime };
    },
  };
})();
