// A colony's replay: the latest battle as fighters, above curves of that battle and of the whole run.

function scene(data, player) {
  const INK = "#22272e", GREY = "#6b7480", LINE = "#e3e6ea", BLUE = "#0072b2", GREEN = "#009e73", RED = "#d55e00";
  const { raids } = data, nights = data.citizens.length - 1, civilians = data.citizens.map((count, night) => count - data.guards[night]);
  let pen;

  // The night, the latest raid and the second of its battle, at the slider's place.
  function moment() {
    const raid = raids[countUpTo(raids, player.time, (one) => one.knots[0]) - 1];
    if (!raid) return { night: player.time / data.night };
    const { knots, seconds } = raid, index = countUpTo(knots, player.time) - 1;
    const since = player.time - knots.at(-1) - data.aftermath, over = index === knots.length - 1;
    const share = over ? 0 : (player.time - knots[index]) / (knots[index + 1] - knots[index]);
    const second = seconds[index] + (over ? 0 : share * (seconds[index + 1] - seconds[index]));
    return { raid, second, watching: since < -1e-6, night: raid.night + Math.max(0, since) / data.night };
  }

  const wholeNight = (now) => Math.min(nights, Math.floor(now.night + 1e-6));
  const valueOf = (group, measure, second) => group[measure]?.[1][countUpTo(group[measure][0], second) - 1] ?? 0;
  const total = (raid, measure, second) => raid.groups.reduce((sum, group) => sum + valueOf(group, measure, second), 0);
  const highest = (values) => values.reduce((most, value) => Math.max(most, value), 1);

  function write(text, x, y, { align = "left", room = Infinity } = {}) {
    Object.assign(pen, { fillStyle: GREY, textAlign: align, font: "12px system-ui, sans-serif" });
    while (text.length > 1 && pen.measureText(text).width > room) text = `${text.slice(0, -2)}…`;
    pen.fillText(text, x, y);
  }

  function block(x, y, width, height, colour) {
    pen.fillStyle = colour;
    pen.fillRect(x, y, width, height);
  }

  // Draw curves over `times`, each [values, colour], with a line at `now`.
  function chart(box, title, times, curves, now, label) {
    const last = times.at(-1), top = highest(curves.flatMap(([values]) => values));
    const left = box.x + 36, right = box.x + box.width - 10, bottom = box.y + box.height - 18;
    const x = (time) => left + ((right - left) * time) / Math.max(last, 1), y = (value) => bottom - ((bottom - box.y - 8) * value) / top;
    for (const value of [0, top]) {
      block(left, y(value), right - left, 1, LINE);
      write(value, left - 5, y(value) + 4, { align: "right" });
    }
    write(label(0), left, bottom + 14);
    write(title, (left + right) / 2, bottom + 14, { align: "center" });
    write(label(last), right, bottom + 14, { align: "right" });
    for (const [values, colour] of curves) stairs(times, values, { x, y }, now, colour);
    block(x(now) - 0.75, y(top), 1.5, bottom - y(top), INK);
  }

  // What is still to come is faint.
  function stairs(times, values, { x, y }, now, colour) {
    for (const [alpha, until] of [[0.3, times.at(-1)], [1, now]]) {
      Object.assign(pen, { globalAlpha: alpha, strokeStyle: colour, lineWidth: 2, lineJoin: "round" });
      pen.beginPath();
      for (let index = 0; times[index] <= until; index++) {
        pen.lineTo(x(times[index]), y(values[index]));
        pen.lineTo(x(Math.min(times[index + 1] ?? until, until)), y(values[index]));
      }
      pen.stroke();
    }
  }

  // Fill columns with dots from `x`, going left or right. Each run is [count, colour, look].
  function dots(x, direction, y, height, pitch, runs) {
    const rows = Math.max(1, Math.floor(height / pitch)), radius = pitch * 0.36;
    const looks = runs.flatMap(([count, ...look]) => Array(Math.max(0, count)).fill(look));
    const top = y + (height - pitch * Math.min(rows, looks.length)) / 2;
    looks.forEach(([colour, look], index) => {
      const east = x + direction * pitch * (Math.floor(index / rows) + 0.5), south = top + pitch * ((index % rows) + 0.5);
      Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth: Math.max(1, pitch / 9) });
      pen.globalAlpha = look === "dead" ? 0.5 : 1;
      pen.beginPath();
      if (look !== "dead") pen.arc(east, south, radius * (look === "away" ? 0.85 : 1), 0, 2 * Math.PI);
      else for (const slant of [-1, 1]) {
        pen.moveTo(east - radius * 0.8, south - slant * radius * 0.8);
        pen.lineTo(east + radius * 0.8, south + slant * radius * 0.8);
      }
      if (look) pen.stroke();
      else pen.fill();
    });
    pen.globalAlpha = 1;
  }

  // The widest spacing at which `count` dots fit a box.
  function pitchFor(count, width, height) {
    let pitch = 20;
    while (pitch > 1 && Math.floor(width / pitch) * Math.floor(height / pitch) < count) pitch -= 0.5;
    return pitch;
  }

  // The town on the left, and a front for each group, with its defenders facing its raiders.
  function drawFighters(box, { raid, second }) {
    const at = (measure, time = second) => total(raid, measure, time), end = raid.seconds.at(-1);
    const townWidth = box.width * 0.27, atFirst = at("civilians", 0), guards = at("guards", 0);
    block(10, box.y, townWidth, box.height, "#eef7f3");
    write("At the huts", 16, box.y + 14, { room: townWidth - 10 });
    dots(14, 1, box.y + 18, box.height - 22, pitchFor(atFirst, townWidth - 8, box.height - 22), [
      [at("civilians"), GREEN], [atFirst - at("civilians"), GREEN, "dead"],
    ]);
    const columns = Math.ceil(raid.groups.length / Math.max(2, Math.floor(box.height / 50))), rows = Math.ceil(raid.groups.length / columns);
    const width = (box.width - townWidth - 20) / columns, height = (box.height + 3) / rows;
    const heading = height > 34 ? 16 : 0, room = height - heading - 5;
    const crowd = (group) => Math.max(valueOf(group, "killed", end) + highest(group.raiders?.[1] ?? []), guards / rows / columns + 2);
    const pitch = pitchFor(highest(raid.groups.map(crowd)), width / 2 - 10, room);
    raid.groups.forEach((group, index) => {
      const left = townWidth + 14 + width * Math.floor(index / rows), top = box.y + height * (index % rows);
      const of = (measure) => valueOf(group, measure, second), middle = left + width / 2 - 2;
      block(left, top, width - 4, height - 3, "#f6f7f9");
      const spawners = group.spawners ? `, spawners: ${of("spawners")}` : "";
      const title = width < 200 ? `Group ${index + 1}` : `Group ${index + 1}: ${group.name}${spawners}`;
      if (heading) write(title, left + 6, top + 14, { room: width - 14 });
      dots(middle - 3, -1, top + heading, room, pitch, [[of("defenders"), BLUE], [of("fleeing"), BLUE, "away"], [of("fallen"), BLUE, "dead"]]);
      dots(middle + 3, 1, top + heading, room, pitch, [[of("fighting"), RED], [of("raiders") - of("fighting"), RED, "away"], [of("killed"), RED, "dead"]]);
    });
  }

  function drawBattle(box, { raid, second }) {
    raid.curves ??= [["civilians", GREEN], ["guards", BLUE], ["raiders", RED]].map(
      ([measure, colour]) => [raid.seconds.map((time) => total(raid, measure, time)), colour]);
    chart(box, "This battle", raid.seconds, raid.curves, second, minutesAndSeconds);
  }

  function drawRun(box, { night }) {
    chart(box, "The whole run", [...civilians.keys()], [[civilians, GREEN], [data.guards, BLUE]], night, (time) => `night ${time}`);
  }

  // A narrow page has room for one chart: the battle's while it lasts, and then the run's.
  function draw(context, width, height) {
    pen = context;
    const now = moment();
    if (!now.raid?.groups.some((group) => group.raiders)) return drawRun({ x: 0, y: 8, width, height: height - 12 }, now);
    const charts = width > 600 ? [drawRun, drawBattle] : [now.watching ? drawBattle : drawRun], y = Math.round(height * 0.66);
    drawFighters({ y: 6, width, height: y - 10 }, now);
    charts.forEach((one, index) => one({ x: (index * width) / 2, y, width: width / charts.length, height: height - y }, now));
  }

  function figures() {
    const now = moment(), night = wholeNight(now), raid = now.watching && now.raid;
    const fought = raid && raid.groups[0]?.raiders, at = (measure) => total(raid, measure, now.second);
    return [
      ["Civilians", fought ? at("civilians") : civilians[night]],
      ["Guards", fought ? at("guards") : data.guards[night]],
      ["Raiders alive", fought ? at("raiders") : 0],
      ["Raid level", raid ? raid.raid_level : data.raid_level[night]],
      ["Step", raid ? raid.step : data.step[night]],
    ];
  }

  function clock() {
    const now = moment();
    return `night ${wholeNight(now)}${now.watching ? ` +${minutesAndSeconds(now.second)}` : ""}`;
  }

  const legend = [
    ["●", GREEN, "civilians"], ["●", BLUE, "guards and players"], ["●", RED, "raiders"],
    ["○", GREY, "not in the fight"], ["✕", GREY, "dead"],
  ];
  return { draw, clock, figures, legend };
}
