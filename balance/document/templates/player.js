// The controls and the event log of a replay. A game's script defines scene(data, player), which returns:
//   draw(pen, width, height)  paints the canvas at player.time, in CSS pixels
//   clock()                   that time in words
//   figures()                 [label, value] pairs to show above the drawing
//   legend                    [symbol, colour, meaning] triples
//   status()                  optional: a line of text to show over the drawing
//   show(place)               optional: brings the place of a chosen line of the log into view
// `player` has time, followed, canvas, seek(time), follow(name), redraw() and tool(text, label, action).
// Text from a recording goes only to textContent and to the canvas, so it is never read as markup.

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Count the leading items of a sorted list whose key is at most `limit`.
function countUpTo(items, limit, key = (item) => item) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (key(items[middle]) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

function minutesAndSeconds(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// A log may have 100,000 lines, so only a few hundred are in the document at a time.
function eventLog(recording, player, goTo) {
  const PAGE = 200;
  const box = byId("log"), colours = new Map(recording.topics), hidden = new Set();
  const all = recording.moments.map(([at, when, text, topic, who, place, minor]) => ({ at, when, text, topic, who, place, minor }));
  let lines = all.filter((line) => !line.minor), rows = [], first = 0, current = null, chosen = null;

  const choose = (line) => line && goTo((chosen = line).at);

  function row(line) {
    const made = element("button", { type: "button", onclick: () => choose(line) }, element("time", {}, line.when), line.text);
    made.style.setProperty("--topic", colours.get(line.topic) ?? "#6b7480");
    return made;
  }

  function fill(around) {
    first = Math.max(0, around - PAGE);
    const end = Math.min(lines.length, around + PAGE);
    const more = (text, index) => element("button", { type: "button", className: "more", onclick: () => turnTo(index) }, text);
    rows = lines.slice(first, end).map(row);
    box.replaceChildren(...rows);
    if (first > 0) box.prepend(more(`${first.toLocaleString("en")} earlier`, first));
    if (end < lines.length) box.append(more(`${(lines.length - end).toLocaleString("en")} later`, end));
    if (!lines.length) box.append(element("p", {}, "Nothing to tell."));
  }

  function mark() {
    rows.forEach((one, index) => {
      one.classList.toggle("ahead", first + index > current);
      if (first + index === current) one.setAttribute("aria-current", "true");
      else one.removeAttribute("aria-current");
    });
  }

  function scrollTo(index) {
    box.scrollTop = (rows[index - first]?.offsetTop ?? 0) - box.clientHeight * 0.6;
  }

  function turnTo(index) {
    fill(index);
    mark();
    scrollTo(index);
  }

  function update() {
    const picked = chosen?.at === player.time ? lines.indexOf(chosen) : -1;
    const latest = picked >= 0 ? picked : countUpTo(lines, player.time, (line) => line.at) - 1;
    if (latest === current) return;
    const stale = current === null || !rows[Math.max(0, latest) - first];
    current = latest;
    if (stale) fill(current);
    mark();
    if (stale || picked < 0) scrollTo(current); // a line that was just clicked stays under the pointer
  }

  function filter() {
    lines = all.filter((line) => !hidden.has(line.topic) && (player.followed ? line.who.includes(player.followed) : !line.minor));
    current = null;
    update();
  }

  for (const [topic, colour] of colours) {
    if (!all.some((line) => line.topic === topic)) continue;
    const onchange = () => filter(hidden.delete(topic) || hidden.add(topic));
    const label = element("label", {}, element("input", { type: "checkbox", checked: true, onchange }), topic);
    label.style.setProperty("--topic", colour);
    byId("filters").append(label);
  }
  function step(direction) {
    choose(lines[current + direction]);
    scrollTo(current);
  }
  return { update, filter, step, current: () => lines[current], first: () => lines[0] };
}

// A bar for each chapter, as high as its cost. Returns a function that marks the chapter at the player's time:
// one that starts just then, or else the costliest under way, or else the latest.
function costChart(chapters, player, goTo) {
  const box = byId("chapters");
  let chosen, marked;
  for (const one of chapters) {
    const bar = element("i", { className: one.severity, style: `height: ${100 * one.cost}%` });
    box.append((one.button = element("button", { type: "button", title: one.text, tabIndex: -1, onclick: () => goTo((chosen = one).at) }, bar)));
  }
  return () => {
    const { time } = player, begun = chapters.filter((one) => one.at <= time);
    const underWay = begun.filter((one) => time < one.until).sort((a, b) => b.cost - a.cost);
    const current = [chosen, ...begun].find((one) => one?.at === time) ?? underWay[0] ?? begun.at(-1);
    if (current === marked) return;
    marked?.button.classList.remove("current");
    byId("chapter").textContent = (marked = current)?.text ?? "";
    if (!current) return;
    current.button.className = "current";
    const left = current.button.offsetLeft - box.scrollLeft;
    if (left < 0 || left > box.clientWidth - 10) box.scrollLeft += left - box.clientWidth / 2;
  };
}

// Returns a function that writes the position into the address. Safari allows only three such changes a second.
function addressWriter(player) {
  let timer = 0, waiting = false;
  return function write() {
    if ((waiting = Boolean(timer))) return;
    const fields = { t: Number(player.time.toPrecision(12)), ...(player.followed && { follow: player.followed }) };
    history.replaceState(null, "", `${location.href.split("#")[0]}#${new URLSearchParams(fields)}`);
    timer = setTimeout(() => { timer = 0; if (waiting) write(); }, 350);
  };
}

function start(recording) {
  const { length, opening } = recording, canvas = byId("canvas"), slider = byId("slider");
  const starts = recording.chapters.map((one) => one.at), speed = () => Number(byId("speed").value);
  let playing = false, lastFrame = 0, request = 0;
  const player = { time: 0, followed: "", canvas, seek, follow, redraw, tool }, writeAddress = addressWriter(player);
  const markChapter = costChart(recording.chapters, player, goTo);
  const log = eventLog(recording, player, (time) => {
    play(false);
    goTo(time);
    byId("stage").scrollIntoView({ block: "nearest" });
  });
  const view = typeof scene === "function" ? scene(recording.data, player) : { clock: () => log.current()?.when ?? "", legend: [] };

  function tool(text, label, action) {
    const onclick = () => { action(); redraw(); };
    byId("tools").append(element("button", { type: "button", title: label, ariaLabel: label, onclick }, text));
  }

  function redraw() {
    log.update();
    slider.value = player.time;
    byId("clock").textContent = slider.ariaValueText = view.clock();
    if (starts.length) {
      markChapter();
      byId("previous").disabled = player.time <= starts[0];
      byId("next").disabled = player.time >= starts.at(-1);
    }
    if (!view.draw) return;
    const figure = ([label, value]) => element("div", {}, element("dt", {}, label), element("dd", {}, value.toLocaleString("en")));
    byId("figures").replaceChildren(...view.figures().map(figure));
    byId("status").textContent = view.status?.() ?? "";
    const { clientWidth: width, clientHeight: height } = canvas, pen = canvas.getContext("2d");
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio]; // this also clears it
    pen.scale(devicePixelRatio, devicePixelRatio);
    view.draw(pen, width, height);
  }

  function seek(time) {
    player.time = Math.max(0, Math.min(length, time));
    redraw();
    writeAddress();
  }

  // Go to a time, and to the place of any event at that time.
  function goTo(time) {
    seek(time);
    const line = log.current();
    if (line?.at === player.time && line.place) view.show?.(line.place);
    redraw();
  }

  function readAddress() {
    const fields = new URLSearchParams(location.hash.slice(1)), time = parseFloat(fields.get("t"));
    byId("follow").value = fields.get("follow") ?? "";
    byId("follow").value = player.followed = byId("follow").value; // an unknown name follows nobody
    player.time = Number.isNaN(time) ? opening : time;
    log.filter();
    goTo(player.time);
  }

  function follow(name) {
    byId("follow").value = player.followed = name;
    log.filter();
    seek(name ? Math.max(player.time, log.first()?.at ?? 0) : player.time);
  }

  function advance(now) {
    const seconds = Math.max(0, Math.min(now - lastFrame, 250)) / 1000; // a hidden tab does not play on
    lastFrame = now;
    seek(player.time + seconds * speed());
    if (player.time < length) request = requestAnimationFrame(advance);
    else play(false);
  }

  function play(on) {
    playing = on;
    byId("play").textContent = on ? "Pause" : "Play";
    cancelAnimationFrame(request);
    if (!on) return;
    if (player.time >= length) player.time = 0;
    lastFrame = performance.now();
    request = requestAnimationFrame(advance);
  }

  byId("play").onclick = () => play(!playing);
  byId("follow").onchange = (event) => follow(event.target.value);
  slider.oninput = () => seek(slider.valueAsNumber);
  byId("worst").onclick = () => { play(false); follow(""); goTo(opening); };
  if (starts.length) {
    // While playing, go back past a chapter that has only just begun.
    byId("previous").onclick = () => goTo(starts.findLast((at) => at < player.time - playing * speed()) ?? 0);
    byId("next").onclick = () => goTo(starts.find((at) => at > player.time));
  }
  // These keys do the same whichever control has the focus. Enter works that control.
  const keys = {
    " ": (event) => event.repeat || play(!playing),
    ArrowLeft: () => seek(player.time - speed()), ArrowRight: () => seek(player.time + speed()),
    ArrowUp: () => log.step(-1), ArrowDown: () => log.step(1),
  };
  document.onkeydown = (event) => {
    const { key, target } = event;
    if (key === "Enter" && target.matches("[type=checkbox]")) target.click();
    if (!keys[key] || event.altKey || event.ctrlKey || event.metaKey) return;
    if (target.matches("select")) slider.focus({ preventScroll: true }); // Firefox lets no page cancel a list's keys
    event.preventDefault();
    keys[key](event);
  };
  document.onkeyup = (event) => event.key !== " "; // a button is pressed when Space comes up
  window.onhashchange = readAddress;
  for (const [symbol, colour, meaning] of view.legend) {
    byId("legend").append(element("span", {}, element("b", { style: `color: ${colour}` }, symbol), meaning));
  }
  byId("player").hidden = false;
  new ResizeObserver(redraw).observe(canvas);
  readAddress();
}

byId("trouble").hidden = true;
unpack(byId("recording").textContent).then(start).catch((error) => {
  byId("trouble").hidden = false;
  throw error;
});
