// A passage beside its turns. Text only ever enters the page as text nodes.
// The server's offsets count code points, where JavaScript's strings count UTF-16 units.

const copyOf = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);
const IN_WORD = /[\p{L}\p{N}\p{M}]/u;

export class Passage {
  turns = [];
  isPicked = false;
  element = copyOf("passage-template");
  #prose = this.element.querySelector(".prose");
  #turnsOf = new WeakMap(); // by mark or by row

  constructor({ document, page, passage }, onChange) {
    Object.assign(this, { document, page, text: passage, characters: [...passage], onChange });
    this.element.querySelector("h2").textContent = page ? `${document}, page ${page}` : document;
    for (const type of ["pointerover", "focusin"]) this.element.addEventListener(type, (event) => this.#light(event.target));
    for (const type of ["pointerleave", "focusout"]) this.element.addEventListener(type, () => this.#light(null));
    this.#draw();
  }

  get kept() {
    return this.turns.filter((turn) => !turn.isDropped);
  }

  toJSON() {
    const turns = this.kept.map(({ question, answer, start, end }) => ({ question, answer, start, end }));
    return { document: this.document, page: this.page, passage: this.text, turns };
  }

  say(note, isBusy = false) {
    this.element.querySelector(".note").textContent = note;
    this.element.ariaBusy = isBusy;
  }

  /** Adds turns in their own order, each before the first turn already there whose answer comes later. */
  add(turns) {
    const earlier = new Set(this.turns);
    for (const turn of turns) {
      if (this.kept.some(({ start, end }) => start === turn.start && end === turn.end)) continue;
      const next = this.turns.findIndex((other) => earlier.has(other) && other.start > turn.start);
      turn.row = this.#row(turn);
      this.element.querySelector(".turns").insertBefore(turn.row, this.turns[next]?.row ?? null);
      this.turns.splice(next < 0 ? this.turns.length : next, 0, turn);
    }
    this.#changed();
  }

  /** The whole words that `range` touches, as [start, end], if it lies in this passage. */
  spanOf(range) {
    if (!this.#prose.contains(range.startContainer) || range.collapsed) return null;
    const offset = (node, at) => {
      const before = new Range();
      before.setStart(this.#prose, 0);
      before.setEnd(node, at);
      return Math.min([...before.toString()].length, this.characters.length);
    };
    let [start, end] = [offset(range.startContainer, range.startOffset), offset(range.endContainer, range.endOffset)];
    const splitsWord = (at) => IN_WORD.test(this.characters[at - 1] ?? "") && IN_WORD.test(this.characters[at] ?? "");
    while (start < end && !this.characters[start].trim()) start++;
    while (start < end && !this.characters[end - 1].trim()) end--;
    if (start === end) return null;
    while (splitsWord(start)) start--;
    while (splitsWord(end)) end++;
    return [start, end];
  }

  slice(start, end) {
    return this.characters.slice(start, end).join("");
  }

  #row(turn) {
    const row = copyOf("turn-template");
    const question = row.querySelector(".question");
    question.textContent = turn.question;
    question.oninput = () => {
      turn.question = question.textContent.replace(/\s+/g, " ").trim();
      this.onChange();
    };
    question.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      question.blur();
    };
    row.querySelector("mark").textContent = turn.answer;
    row.querySelector(".drop").onclick = () => {
      turn.isDropped = !turn.isDropped;
      this.#changed();
    };
    this.#turnsOf.set(row, [turn]);
    return row;
  }

  #changed() {
    this.#draw();
    this.onChange();
  }

  /** Answers may overlap, so the text is cut wherever any begins or ends. */
  #draw() {
    const kept = this.kept;
    for (const turn of this.turns) {
      turn.row.classList.toggle("dropped", Boolean(turn.isDropped));
      turn.row.querySelector(".number").textContent = kept.indexOf(turn) + 1 || "";
      turn.row.querySelector(".drop").textContent = turn.isDropped ? "Undo" : "Drop";
    }
    const cuts = [...new Set([0, this.characters.length, ...kept.flatMap(({ start, end }) => [start, end])])];
    cuts.sort((a, b) => a - b);
    const pieces = cuts.slice(1).map((end, index) => {
      const words = this.slice(cuts[index], end);
      const covering = kept.filter((turn) => turn.start < end && end <= turn.end);
      if (!covering.length) return words;
      const mark = Object.assign(document.createElement("mark"), { textContent: words });
      const ending = covering.filter((turn) => turn.end === end);
      if (ending.length) mark.dataset.numbers = ending.map((turn) => kept.indexOf(turn) + 1);
      mark.onclick = () => getSelection().isCollapsed && covering[0].row.scrollIntoView({ block: "nearest" });
      this.#turnsOf.set(mark, covering);
      return mark;
    });
    this.#prose.replaceChildren(...pieces);
  }

  /** Lights a turn and its answer together. */
  #light(target) {
    const lit = this.#turnsOf.get(target?.closest(".prose mark, .turn")) ?? [];
    for (const each of this.element.querySelectorAll(".prose mark, .turn")) {
      each.classList.toggle("lit", this.#turnsOf.get(each).some((turn) => lit.includes(turn)));
    }
  }
}
