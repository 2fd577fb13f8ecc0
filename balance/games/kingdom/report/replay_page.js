// A kingdom's replay: the map, in tiles east and north of the castle, and everything on it.

function scene(data, player) {
  const INK = "#22272e", GREY = "#6b7480", HERO = "#0063b8", MONSTER = "#cf3a12", LAIR = "#6a2c70", TOWN = "#5c4a36", WALLS = "#e9d7b4";
  const GOLD = "#c98a00", SHIELD = "#00b4d8", POISON = "#4c9a00", HEAL = "#009e73", MARK = "#e0008a";
  const LANDS = ["#e4edcd", "#b9d6a8", "#f4e6bb", "#cfc9c1", "#b8c7b4", "#b5d6ee"], SEEN = 1, ROAD = 2;
  const FLASH_SECONDS = { heal: 1.5, shield: 1.5, summon: 1.5, slain: 4, grave: 60 };
  const { times, tracks, cell } = data, { canvas } = player, side = data.terrain.length, reach = (side * cell) / 2;
  const camera = { x: 0, y: 0, span: 0 }; // `span` is the tiles across the shorter side
  let pen, width, height, scale, shown = [], labels = [], lastFollowed = "";

  for (const track of tracks) {
    for (const steps of Object.values(track.steps)) for (let index = 1; index < steps.length; index++) steps[index] += steps[index - 1];
    track.end = track.start + track.steps.x.length;
  }
  const longestFlash = data.flashes.reduce((most, [at, kind, , , , lands]) => Math.max(most, FLASH_SECONDS[kind] ?? lands + 1 - at), 0);
  const frameNow = () => Math.max(0, countUpTo(times, player.time) - 1);
  const east = (x) => width / 2 + (x - camera.x) * scale, south = (y) => height / 2 - (y - camera.y) * scale;

  // Everything that is on the map now, with its place between two frames.
  function things() {
    const frame = frameNow(), share = (player.time - times[frame]) / (times[frame + 1] - times[frame]) || 0;
    return tracks.filter((track) => track.start <= frame && frame < track.end).map((track) => {
      const thing = { ...track }, index = frame - track.start, moves = "target" in track.steps;
      for (const name in track.steps) thing[name] = track.steps[name][index];
      for (const name of ["x", "y"]) {
        const next = (moves ? track.steps[name][index + 1] : null) ?? thing[name];
        thing[name] = (thing[name] + share * (next - thing[name])) / data.grain;
      }
      return thing;
    });
  }

  function fit(kinds) {
    const places = tracks.filter((track) => kinds.includes(track.is));
    const [xs, ys] = ["x", "y"].map((name) => [0, ...places.map((track) => track.steps[name][0] / data.grain)]);
    const [middle, extent] = [(all) => (Math.max(...all) + Math.min(...all)) / 2, (all) => Math.max(...all) - Math.min(...all)];
    const shorter = Math.min(canvas.clientWidth, canvas.clientHeight);
    const needed = Math.max((extent(xs) * shorter) / canvas.clientWidth, (extent(ys) * shorter) / canvas.clientHeight);
    Object.assign(camera, { x: middle(xs), y: middle(ys), span: needed * 1.25 + 30 });
  }

  function zoom(factor, x = width / 2, y = height / 2) {
    const span = Math.max(15, Math.min(2.5 * reach, camera.span / factor)), shift = (1 - span / camera.span) / scale;
    Object.assign(camera, { span, x: camera.x + (x - width / 2) * shift, y: camera.y - (y - height / 2) * shift });
  }

  function paint(fill, stroke, lineWidth = 1) {
    if (fill) { pen.fillStyle = fill; pen.fill(); }
    if (stroke) { Object.assign(pen, { strokeStyle: stroke, lineWidth }); pen.stroke(); }
  }

  function circle(x, y, radius, ...look) {
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    paint(...look);
  }

  function shape(x, y, size, corners, ...look) {
    pen.beginPath();
    for (const [across, down] of corners) pen.lineTo(x + across * size, y + down * size);
    pen.closePath();
    paint(...look);
  }
  const SQUARE = [[-1, -1], [1, -1], [1, 1], [-1, 1]], DIAMOND = [[0, -1], [1, 0], [0, 1], [-1, 0]];
  const HOUSE = [[-1, -0.3], [0, -1.1], [1, -0.3], [1, 1], [-1, 1]], PEAK = [[0, -1.1], [1.1, 0.9], [-1.1, 0.9]];
  const KEEP = [[-1, -1], [-0.6, -1], [-0.6, -0.6], [-0.2, -0.6], [-0.2, -1], [0.2, -1], [0.2, -0.6], [0.6, -0.6], [0.6, -1], [1, -1], [1, 1], [-1, 1]];
  const FLAG = [[0, 0], [0, -2], [1.3, -1.55], [0.12, -1.1], [0.12, 0]];

  function cross(x, y, size, colour) {
    for (const slant of [-1, 1]) shape(x, y, size, [[-1, -slant], [1, slant]], null, colour, size / 2.2);
  }

  function healthBar(x, y, half, health) {
    if (health >= 100) return;
    pen.fillStyle = "#0006";
    pen.fillRect(x - half, y - 5, 2 * half, 3);
    pen.fillStyle = health > 35 ? "#2fbf5f" : "#ff3b30";
    pen.fillRect(x - half, y - 5, (2 * half * health) / 100, 3);
  }

  // The ground is painted apart, and again only when the fog or a road changes.
  const ground = Object.assign(document.createElement("canvas"), { width: side * 8, height: side * 8, changes: -1 });
  function drawGround() {
    const [when, cells, states] = data.ground, changes = countUpTo(when, player.time);
    if (changes !== ground.changes) {
      const state = new Uint8Array(side * side), brush = ground.getContext("2d");
      for (let index = 0; index < changes; index++) state[cells[index]] = states[index];
      data.terrain.flat().forEach((land, index) => {
        const x = 8 * (index % side), y = 8 * (side - 1 - Math.floor(index / side));
        const cover = (colour) => { brush.fillStyle = colour; brush.fillRect(x, y, 8, 8); };
        cover(state[index] & ROAD ? "#e3cfae" : LANDS[land]);
        if (!(state[index] & SEEN)) cover("#39455533");
      });
      ground.changes = changes;
    }
    pen.fillStyle = "#aeb5bd";
    pen.fillRect(0, 0, width, height);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(ground, east(-reach), south(reach), 2 * reach * scale, 2 * reach * scale);
  }

  function drawPlace(place, x, y) {
    const lair = place.is === "lair", castle = !lair && place.slot === 0, colour = lair ? LAIR : TOWN;
    const size = Math.max(castle || lair ? 7 : 3.5, place.radius * scale * 0.8), outline = lair ? PEAK : castle ? KEEP : HOUSE;
    if (place.ruin || place.site) shape(x, y, size, outline, "#fff6", place.ruin ? GREY : colour);
    else shape(x, y, size, outline, ...(lair ? [place.known ? LAIR : "#b99bbc", "#fff"] : [WALLS, TOWN, castle ? 2 : 1.2]));
    if (place.ruin) cross(x, y + size * 0.2, Math.min(6, size / 2), GREY);
    else if (!place.site) healthBar(x, y - size, size, place.health);
    const state = place.ruin ? (lair ? " (razed)" : " (ruin)") : place.site ? " (site)" : place.level > 1 ? ` (${place.level})` : "";
    if (!castle && !lair && scale < 2) return; // the labels would hide the town
    labels.push({ text: place.label + state, x, y, size, colour: place.ruin ? GREY : colour, order: castle || lair ? 1 : 3, bold: castle || lair });
  }

  function drawUnit(unit, x, y) {
    const base = Math.max(3.5, Math.min(7, scale * 1.4)), chosen = unit.name && unit.name === player.followed;
    const size = base * { hero: 1, worker: 0.6, monster: 1.1 + 0.2 * unit.rank }[unit.is], edge = unit.poisoned ? [POISON, 2.5] : ["#fff", 1];
    if (chosen) circle(x, y, size + 7, "#fff8", HERO, 1.5);
    if (unit.indoors && !chosen) return;
    if (unit.shielded) circle(x, y, size + 3.5, `${SHIELD}44`, SHIELD, 2);
    if (unit.is === "monster") shape(x, y, size, DIAMOND, MONSTER, ...(unit.rank && !unit.poisoned ? ["#ffd23f", 1.5] : edge));
    else circle(x, y, size, unit.is === "hero" ? HERO : GOLD, ...edge);
    healthBar(x, y - size, size + 1, unit.health);
    const order = chosen ? 0 : { hero: 4, monster: unit.rank ? 2 : 5, worker: 6 }[unit.is];
    const text = unit.name || `${data.ranks[unit.rank] ?? ""} ${unit.label}`.trim();
    if (chosen || scale > { hero: 2.5, monster: unit.rank ? 2 : 4, worker: 8 }[unit.is]) {
      labels.push({ text, x, y, size: size + (chosen ? 7 : 1), order, bold: chosen, colour: { hero: HERO, monster: "#9c2a0c", worker: "#7a5400" }[unit.is] });
    }
  }

  function drawFlag(flag, x, y) {
    shape(x, y, 9, FLAG, flag.is === "warning" ? INK : "#ffc21a", INK, 0.8);
    if (flag.reward) labels.push({ text: `${flag.reward} gold`, x: x + 6, y: y - 13, size: 7, colour: "#7a5400", order: 4 });
  }

  // A line from each fighter to a target that is near.
  function drawAttacks() {
    const key = (monster, slot) => (monster ? slot : -1 - slot), units = shown.filter((one) => "target" in one);
    const bySlot = new Map(units.map((one) => [key(one.is === "monster", one.slot), one]));
    for (const unit of units.filter((one) => one.target >= 0 && !one.indoors)) {
      const foe = bySlot.get(key(unit.is !== "monster", unit.target));
      if (!foe || Math.hypot(foe.x - unit.x, foe.y - unit.y) > 15) continue;
      shape(0, 0, 1, [unit, foe].map(({ x, y }) => [east(x), south(y)]), null, `${unit.is === "monster" ? MONSTER : HERO}66`);
    }
  }

  function drawFlashes() {
    const upTo = (time) => countUpTo(data.flashes, time, (flash) => flash[0]);
    for (const [at, kind, tilesEast, tilesNorth, radius, lands, end] of data.flashes.slice(upTo(player.time - longestFlash), upTo(player.time))) {
      const x = east(tilesEast), y = south(tilesNorth), age = (player.time - at) / (FLASH_SECONDS[kind] ?? Math.max(0.01, lands - at));
      pen.globalAlpha = kind === "mark" ? 1 : Math.max(0, 1 - age ** 2);
      if (kind === "mark") {
        const size = Math.max(4, radius * scale), struck = end === lands && player.time >= lands;
        if (player.time >= (struck ? lands + 0.6 : end)) continue;
        circle(x, y, size, `${MARK}${struck ? "aa" : "22"}`, MARK, 1.5);
        circle(x, y, size * Math.min(1, age), `${MARK}44`); // it fills as the strike nears
      } else if (kind === "grave" || kind === "slain") cross(x, y, kind === "grave" ? 4.5 : 3, kind === "grave" ? HERO : MONSTER);
      else circle(x, y, 10 + 16 * age, null, { heal: HEAL, shield: SHIELD, summon: LAIR }[kind], 3);
    }
    pen.globalAlpha = 1;
  }

  // Each label takes the first free side of its owner, the more important first. One with no room is left out.
  function drawLabels() {
    const taken = [];
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3, strokeStyle: "#ffffffd9" });
    for (const { text, x, y, size, colour, bold } of labels.sort((a, b) => a.order - b.order).slice(0, 300)) {
      pen.font = `${bold ? "600 12px" : "11px"} system-ui, sans-serif`;
      const half = pen.measureText(text).width / 2 + 2, inside = Math.max(half, Math.min(width - half, x));
      const spot = [[inside, y + size + 8], [inside, y - size - 12], [x + size + half + 1, y], [x - size - half - 1, y]].find(
        ([across, down]) => taken.every((other) => Math.abs(other[0] - across) > other[2] + half || Math.abs(other[1] - down) > 12));
      if (!spot) continue;
      taken.push([...spot, half]);
      pen.fillStyle = colour;
      pen.strokeText(text, ...spot);
      pen.fillText(text, ...spot);
    }
  }

  function drawRuler() {
    const tiles = [200, 100, 50, 20, 10, 5, 2].find((length) => length * scale < 90) ?? 1;
    Object.assign(pen, { font: "12px system-ui, sans-serif", textAlign: "left", fillStyle: INK });
    pen.fillRect(8, 24, tiles * scale, 2);
    pen.fillText(`${tiles} tiles`, 8, 14);
  }

  // Where the followed hero is, or where it fell or left, and its state in words. The log is finer than the frames.
  function followed() {
    const name = player.followed, hero = things().find((one) => one.name === name);
    const [at, , fate, x, y] = data.fates.findLast(([time, who]) => who === name && time <= player.time) ?? [];
    if (fate) return { x, y, gone: true, text: `${name} ${fate} at ${minutesAndSeconds(at)}.` };
    if (!hero) return { x, y, text: `${name} ${at === undefined ? "has not joined yet" : "is arriving"}.` };
    const doing = hero.target >= 0 ? "fighting" : data.doing[hero.activity];
    return { ...hero, text: `${name}, level-${hero.level} ${hero.label}, ${hero.health} % health, ${doing}.` };
  }

  function draw(...given) {
    [pen, width, height] = given;
    if (!camera.span) fit(["building", "lair"]);
    [shown, labels] = [things(), []];
    const hero = player.followed && followed();
    if (hero.gone) shown = shown.filter((one) => one.name !== player.followed);
    if (player.followed && player.followed !== lastFollowed) camera.span = Math.min(camera.span, 70);
    if (hero.x !== undefined) Object.assign(camera, { x: hero.x, y: hero.y });
    [lastFollowed, scale] = [player.followed, Math.min(width, height) / camera.span];
    const each = (kinds, drawOne) => shown.filter((one) => kinds.includes(one.is)).forEach((one) => {
      const x = east(one.x), y = south(one.y), margin = 10 + (one.radius ?? 0) * scale;
      if (x > -margin && x < width + margin && y > -margin && y < height + margin) drawOne(one, x, y);
    });
    drawGround();
    each(["chest"], (_, x, y) => shape(x, y, Math.max(1.5, Math.min(4, scale * 0.6)), SQUARE, "#a9713a"));
    each(["building", "lair"], drawPlace);
    drawFlashes();
    drawAttacks();
    each(["worker", "monster"], drawUnit);
    each(["hero"], drawUnit);
    each(["bounty", "warning"], drawFlag);
    if (hero.gone) cross(east(hero.x), south(hero.y), 7, HERO);
    drawLabels();
    drawRuler();
  }

  function figures() {
    const frame = frameNow(), castle = tracks.find((track) => track.is === "building" && track.slot === 0);
    const standing = (track) => track.is === "lair" && track.radius && track.steps.ruin[frame - track.start] === 0;
    return [
      ["Castle", `${castle.steps.health[frame]} %`], ["Gold", data.treasury[frame]], ["Heroes", data.heroes_alive[frame]],
      ["Monsters", data.monsters_alive[frame]], ["Lairs", tracks.filter(standing).length],
    ];
  }

  // One pointer drags the map, two pinch it, and a click follows the nearest hero.
  const pointers = new Map();
  let dragged = 0;
  canvas.style.cssText = "touch-action: none; cursor: grab";
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    dragged = 0;
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
  canvas.onpointermove = (event) => {
    const last = pointers.get(event.pointerId), other = [...pointers.values()].find((one) => one !== last);
    if (!last) return;
    const gap = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    pointers.set(event.pointerId, event);
    dragged += gap(event, last);
    if (other) zoom(gap(event, other) / Math.max(1, gap(last, other)));
    else Object.assign(camera, { x: camera.x - (event.clientX - last.clientX) / scale, y: camera.y + (event.clientY - last.clientY) / scale });
    player.redraw();
  };
  canvas.onclick = ({ offsetX, offsetY }) => {
    const gap = (hero) => Math.hypot(east(hero.x) - offsetX, south(hero.y) - offsetY);
    const [nearest] = shown.filter((one) => one.name && !one.indoors && gap(one) < 18).sort((a, b) => gap(a) - gap(b));
    if (nearest && dragged < 5) player.follow(nearest.name);
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
    player.redraw();
  };
  player.tool("Town", "Show the town", () => { player.follow(""); fit(["building"]); });
  player.tool("All", "Show the town and every lair", () => { player.follow(""); fit(["building", "lair"]); });
  player.tool("−", "Zoom out", () => zoom(1 / 1.5));
  player.tool("+", "Zoom in", () => zoom(1.5));

  const legend = [
    ["●", HERO, "hero"], ["●", GOLD, "worker"], ["◆", MONSTER, "monster, edged in gold if ranked"], ["⌂", TOWN, "building (and its level)"],
    ["▲", LAIR, "lair, pale until found"], ["⚑", GOLD, "bounty"], ["▪", "#a9713a", "chest"], ["◉", MARK, "marked strike"],
    ["◯", SHIELD, "shield"], ["◯", HEAL, "heal"], ["◯", LAIR, "summons, split or skill"], ["◯", POISON, "poisoned"], ["✕", GREY, "a death"],
    ...["grassland", "forest", "desert", "mountain", "swamp", "water"].map((land, index) => ["█", LANDS[index], land]), ["█", "#e3cfae", "road"],
  ];
  const show = ([x, y]) => Object.assign(camera, { x, y, span: Math.min(camera.span, 70) });
  return { draw, figures, legend, show, status: () => player.followed && followed().text, clock: () => minutesAndSeconds(player.time) };
}
