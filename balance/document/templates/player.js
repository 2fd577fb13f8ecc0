// The controls and the event log of a replay. A game's script defines scene(data, player), which returns:
//   draw(pen, width, height)  paints the canvas at player.time, in CSS pixels
//   clock()                   that time in words
//   figures()                 [label, value] pairs to show above the drawing
//   legend                    [symbol, colour, meaning] triples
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
function eventLog(recording, player, choose) {
  const PAGE = 200;
  const box = byId("log"), colours = new Map(recording.topics), hidden = new Set();
  const all = recording.moments.map(([at, when, text, topic, who, place, minor]) => ({ at, when, text, topic, who, place, minor }));
  let lines = all.filter((line) => !line.minor), rows = [], first = 0, current = null, chosen = null;

  function row(line) {
    const onclick = () => choose((chosen = line));
    const made = element("button", { type: "button", onclick }, element("time", {}, line.when), line.text);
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
      one.ariaCurrent = first + index === current ? "true" : null;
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
  return { update, filter, when: () => lines[current]?.when ?? "", first: () => lines[0] };
}

function start(recording) {
  const { length, chapters } = recording, canvas = byId("canvas"), slider = byId("slider");
  let playing = false, lastFrame = 0, request = 0;
  const player = { time: 0, followed: "", canvas, seek, follow, redraw, tool };
  const log = eventLog(recording, player, (line) => {
    play(false);
    if (line.place) view.show?.(line.place);
    seek(line.at);
  });
  const view = typeof scene === "function" ? scene(recording.data, player) : { clock: log.when, legend: [] };

  function tool(text, label, action) {
    const onclick = () => { action(); redraw(); };
    byId("tools").append(element("button", { type: "button", title: label, ariaLabel: label, onclick }, text));
  }

  function redraw() {
    log.update();
    slider.value = player.time;
    byId("clock").textContent = slider.ariaValueText = view.clock();
    if (chapters.length) {
      byId("previous").disabled = player.time <= chapters[0];
      byId("next").disabled = player.time >= chapters.at(-1);
    }
    if (!view.draw) return;
    const figure = ([label, value]) => element("div", {}, element("dt", {}, label), element("dd", {}, value.toLocaleString("en")));
    byId("figures").replaceChildren(...view.figures().map(figure));
    const { clientWidth: width, clientHeight: height } = canvas, pen = canvas.getContext("2d");
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio]; // this also clears it
    pen.scale(devicePixelRatio, devicePixelRatio);
    view.draw(pen, width, height);
  }

  function seek(time) {
    player.time = Math.max(0, Math.min(length, time));
    redraw();
  }

  function follow(name) {
    byId("follow").value = player.followed = name;
    log.filter();
    seek(name ? Math.max(player.time, log.first()?.at ?? 0) : player.time);
  }

  function advance(now) {
    const seconds = Math.max(0, Math.min(now - lastFrame, 250)) / 1000; // a hidden tab does not play on
    lastFrame = now;
    seek(player.time + seconds * byId("speed").value);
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
  if (chapters.length) {
    const margin = () => (playing ? Number(byId("speed").value) : 0); // or a chapter just begun could not be left
    byId("previous").onclick = () => seek(chapters.findLast((at) => at < player.time - margin()) ?? 0);
    byId("next").onclick = () => seek(chapters.find((at) => at > player.time));
  }
  document.onkeydown = (event) => {
    if (event.target.matches("select") || event.altKey || event.ctrlKey || event.metaKey) return;
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (direction) seek(player.time + direction * byId("speed").value);
    else if (event.key === " " && !event.target.matches("button, [type=checkbox]")) play(!playing);
    else return;
    event.preventDefault();
  };
  for (const at of chapters) byId("chapters").append(element("i", { style: `left: ${(100 * at) / length}%` }));
  for (const [symbol, colour, meaning] of view.legend) {
    byId("legend").append(element("span", {}, element("b", { style: `color: ${colour}` }, symbol), meaning));
  }
  byId("player").hidden = false;
  new ResizeObserver(redraw).observe(canvas);
  redraw();
}

byId("trouble").hidden = true;
unpack(byId("recording").textContent).then(start).catch((error) => {
  byId("trouble").hidden = false;
  throw error;
});
