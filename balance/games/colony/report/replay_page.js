// A colony's replay: the campaign above, and below it the latest battle, as fighters and as curves.

function scene(data, player) {
  const INK = "#22272e", GREY = "#6b7480", LINE = "#e3e6ea", BLUE = "#0072b2", GREEN = "#009e73", RED = "#d55e00";
  const LOSSES = { none: "#aab2bd", some: "#56b4e9", heavy: "#e69f00", rout: "#8f1d21" };
  const { raids } = data, nights = data.citizens.length - 1, MARGIN = 34;
  let pen, campaignHeight;

  // The night, the latest raid and the second of its battle, at the slider's place.
  function moment() {
    const number = countUpTo(raids, player.time, (one) => one.knots[0]), raid = raids[number - 1];
    if (!raid) return { night: player.time / data.night };
    const { knots, seconds } = raid, index = countUpTo(knots, player.time) - 1;
    const since = player.time - knots.at(-1) - data.aftermath, over = index === knots.length - 1;
    const share = over ? 0 : (player.time - knots[index]) / (knots[index + 1] - knots[index]);
    const second = seconds[index] + (over ? 0 : share * (seconds[index + 1] - seconds[index]));
    return { raid, number, second, over, watching: since < -1e-6, night: raid.night + Math.max(0, since) / data.night };
  }

  const wholeNight = (now) => Math.min(nights, Math.floor(now.night + 1e-6));
  const valueOf = (group, measure, second) => group[measure]?.[1][countUpTo(group[measure][0], second) - 1] ?? 0;
  const total = (raid, measure, second) => raid.groups.reduce((sum, group) => sum + valueOf(group, measure, second), 0);
  const highest = (values) => values.reduce((most, value) => Math.max(most, value), 1);

  function write(text, x, y, { colour = GREY, align = "left", font = "11px", room } = {}) {
    Object.assign(pen, { fillStyle: colour, textAlign: align, font: `${font} system-ui, sans-serif` });
    pen.fillText(text, x, y, room);
  }

  function block(x, y, width, height, colour) {
    pen.fillStyle = colour;
    pen.fillRect(x, y, width, height);
  }

  // Draw the frame of a chart, and return its two scales.
  function axes(box, last, top, label) {
    const left = MARGIN, right = box.width - 14, bottom = box.y + box.height - 16;
    const x = (time) => left + ((right - left) * time) / Math.max(last, 1);
    const y = (value) => bottom - ((bottom - box.y) * value) / top;
    for (const value of [0, top]) {
      block(left, y(value), right - left, 1, LINE);
      write(value, left - 5, y(value) + 4, { align: "right" });
    }
    write(label(0), left, bottom + 13);
    write(label(Math.floor(last / 2)), x(Math.floor(last / 2)), bottom + 13, { align: "center" });
    write(label(last), right, bottom + 13, { align: "right" });
    return { x, y };
  }

  // What is still to come is faint.
  function stairs(times, values, { x, y }, now, colour) {
    for (const [alpha, until] of [[0.2, times.at(-1)], [1, now]]) {
      Object.assign(pen, { globalAlpha: alpha, strokeStyle: colour, lineWidth: 2, lineJoin: "round" });
      pen.beginPath();
      for (let index = 0; times[index] <= until; index++) {
        pen.lineTo(x(times[index]), y(values[index]));
        pen.lineTo(x(Math.min(times[index + 1] ?? until, until)), y(values[index]));
      }
      pen.stroke();
    }
  }

  function drawCampaign(box, now) {
    const civilians = data.citizens.map((count, night) => count - data.guards[night]);
    const top = highest([...civilians, ...data.guards, ...raids.map((raid) => raid.horde)]);
    const scales = axes(box, nights, top, (night) => `night ${night}`), { x, y } = scales;
    const width = Math.max(1.5, Math.min(12, box.width / raids.length / 3)), times = [...data.citizens.keys()];
    raids.forEach((raid, index) => {
      pen.globalAlpha = index < now.number ? 1 : 0.3;
      block(x(raid.night) - width / 2, y(raid.horde), width, y(0) - y(raid.horde), LOSSES[raid.losses]);
    });
    stairs(times, civilians, scales, now.night, GREEN);
    stairs(times, data.guards, scales, now.night, BLUE);
    block(x(now.night) - 0.75, box.y - 4, 1.5, y(0) - box.y + 4, INK);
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
    const townWidth = box.width * 0.27, civilians = at("civilians", 0), guards = at("guards", 0);
    block(10, box.y, townWidth, box.height, "#eef7f3");
    write("At the huts", 16, box.y + 14, { room: townWidth - 10 });
    dots(14, 1, box.y + 18, box.height - 22, pitchFor(civilians, townWidth - 8, box.height - 22), [
      [at("civilians"), GREEN], [civilians - at("civilians"), GREEN, "dead"],
    ]);
    const columns = Math.ceil(raid.groups.length / 5), rows = Math.ceil(raid.groups.length / columns);
    const width = (box.width - townWidth - 20) / columns, height = (box.height + 3) / rows;
    const heading = height > 34 ? 16 : 0, room = height - heading - 5;
    const crowd = (group) => Math.max(valueOf(group, "killed", end) + highest(group.raiders?.[1] ?? []), guards / rows / columns + 2);
    const pitch = pitchFor(highest(raid.groups.map(crowd)), width / 2 - 10, room);
    raid.groups.forEach((group, index) => {
      const left = townWidth + 14 + width * Math.floor(index / rows), top = box.y + height * (index % rows);
      const of = (measure) => valueOf(group, measure, second), middle = left + width / 2 - 2;
      block(left, top, width - 4, height - 3, "#f6f7f9");
      const spawners = group.spawners ? `, spawners: ${of("spawners")}` : "";
      const title = columns > 1 ? `Group ${index + 1}` : `Group ${index + 1}: ${group.name}${spawners}`;
      if (heading) write(title, left + 6, top + 14, { room: width - 14 });
      dots(middle - 3, -1, top + heading, room, pitch, [[of("defenders"), BLUE], [of("fleeing"), BLUE, "away"], [of("fallen"), BLUE, "dead"]]);
      dots(middle + 3, 1, top + heading, room, pitch, [[of("fighting"), RED], [of("raiders") - of("fighting"), RED, "away"], [of("killed"), RED, "dead"]]);
    });
  }

  function drawCourse(box, { raid, second }) {
    raid.curves ??= [["civilians", GREEN], ["guards", BLUE], ["raiders", RED]].map(
      ([measure, colour]) => [raid.seconds.map((time) => total(raid, measure, time)), colour]);
    const scales = axes(box, raid.seconds.at(-1), highest(raid.curves.flatMap(([values]) => values)), minutesAndSeconds);
    for (const [values, colour] of raid.curves) stairs(raid.seconds, values, scales, second, colour);
    block(scales.x(second) - 0.75, box.y - 4, 1.5, box.height - 12, INK);
  }

  function draw(context, width, height) {
    pen = context;
    const now = moment(), { raid } = now, heading = { colour: INK, font: "600 13px", room: width - 20 };
    const top = (campaignHeight = Math.round(height * 0.29)), rest = height - top - 30;
    write("The campaign", 10, 19, heading);
    drawCampaign({ y: 32, width, height: top - 38 }, now);
    block(0, top, width, 1, LINE);
    const tell = (text) => write(text, width / 2, top + rest / 2 + 15, { align: "center", font: "14px", room: width - 20 });
    if (!raid) return tell(raids.length ? `The first raid comes on night ${raids[0].night}.` : "No raid comes.");
    write(`Raid ${now.number}${now.over ? ` ${raid.ending}` : `: ${raid.horde} announced`}`, 10, top + 20, heading);
    if (!raid.groups.some((group) => group.raiders)) return tell("No battle is fought.");
    drawFighters({ y: top + 30, width, height: rest * 0.6 }, now);
    drawCourse({ y: top + 44 + rest * 0.6, width, height: rest * 0.4 - 18 }, now);
  }

  function figures() {
    const now = moment(), night = wholeNight(now), raid = now.watching && now.raid;
    const fought = raid && raid.groups[0]?.raiders, at = (measure) => total(raid, measure, now.second);
    return [
      ["Civilians", fought ? at("civilians") : data.citizens[night] - data.guards[night]],
      ["Guards", fought ? at("guards") : data.guards[night]],
      ["Raiders", fought ? at("raiders") : 0],
      ["Raid level", raid ? raid.raid_level : data.raid_level[night]],
      ["Step", raid ? raid.step : data.step[night]],
    ];
  }

  function clock() {
    const now = moment();
    return `night ${wholeNight(now)}${now.watching ? ` +${minutesAndSeconds(now.second)}` : ""}`;
  }

  player.canvas.onclick = ({ offsetX, offsetY }) => {
    if (offsetY > campaignHeight || !raids.length) return;
    const night = ((offsetX - MARGIN) / (player.canvas.clientWidth - 14 - MARGIN)) * nights;
    player.seek(raids.reduce((a, b) => (Math.abs(a.night - night) <= Math.abs(b.night - night) ? a : b)).knots[0]);
  };

  const legend = [
    ["●", GREEN, "civilians"], ["●", BLUE, "guards and players"], ["●", RED, "raiders"],
    ["○", GREY, "not in the fight"], ["✕", GREY, "dead"], ["▮", LOSSES.none, "horde, with no loss"],
    ["▮", LOSSES.some, "some losses"], ["▮", LOSSES.heavy, "heavy losses"], ["▮", LOSSES.rout, "a rout"],
  ];
  return { draw, clock, figures, legend };
}
