const { createInterface } = require("node:readline");

// Math.random cannot be seeded, so this is a Weyl sequence that is mixed by MurmurHash3's finaliser.
function dieFrom(state) {
  return () => {
    let bits = (state = (state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return 1 + Math.floor((((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32) * 6);
  };
}

function play(roll, { hold, goal }) {
  let [banked, pending, turns] = [0, 0, 1];
  for (;;) {
    const face = roll();
    pending = face === 1 ? 0 : pending + face;
    if (banked + pending >= goal) return { turns };
    if (face === 1 || pending >= hold) [banked, pending, turns] = [banked + pending, 0, turns + 1];
  }
}

createInterface({ input: process.stdin }).on("line", (line) => {
  const { seed, parameters } = JSON.parse(line);
  console.log(JSON.stringify(play(dieFrom(seed), parameters)));
});
