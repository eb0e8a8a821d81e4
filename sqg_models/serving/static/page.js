// The page's flow: from text and files to passages, from passages to turns, and from turns to a download.

import { Passage } from "./passage.js";

const TURNS_OF_CONTEXT = 2; // a question's wording depends on the answers before it

const $ = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

let about; // the server's model, formats and limit
let files = [];
let passages = [];
let picking = null; // an AbortController, while answers are being picked
let selected = null;
let isSaved = true;

async function call(route, body, signal) {
  const options = body instanceof Blob ? { body } : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(`api/${route}`, body && { method: "POST", signal, ...options }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server does not answer. Is sqg serve still running?");
  });
  if (response.ok) return response;
  throw new Error((await response.json().catch(() => ({}))).error ?? "The server failed. Its terminal says why.");
}

async function ask(passage, request, signal) {
  const response = await call("ask", { text: passage.text, standalone: $("standalone").checked, ...request }, signal);
  return response.json();
}

function notify(message) {
  $("notices").append(Object.assign(document.createElement("p"), { textContent: message }));
}

function refresh() {
  const questions = passages.reduce((sum, passage) => sum + passage.kept.length, 0);
  const done = passages.filter((passage) => passage.isPicked).length;
  $("source").hidden = passages.length > 0;
  $("results").hidden = $("actions").hidden = !passages.length;
  $("stop").hidden = $("progress").hidden = !picking;
  $("pick-rest").hidden = Boolean(picking) || done === passages.length;
  $("download").disabled = !questions;
  $("progress").value = done / (passages.length || 1);
  const extent = picking ? `passage ${Math.min(done + 1, passages.length)} of ${passages.length}` : counted(passages.length, "passage");
  $("status").textContent = passages.length ? `${counted(questions, "question")}, ${extent}` : "";
}

function showFiles() {
  const chips = files.map((file) => {
    const chip = Object.assign(document.createElement("button"), { type: "button", textContent: file.name });
    chip.ariaLabel = `Remove ${file.name}`;
    chip.onclick = () => {
      files = files.filter((other) => other !== file);
      showFiles();
    };
    return chip;
  });
  $("chosen").replaceChildren(...chips);
  $("kinds").hidden = files.length > 0;
  $("pages-option").hidden = !files.some(isPdf);
}

function isPdf(file) {
  return /\.pdf$/i.test(file.name);
}

function addFiles(added) {
  files.push(...[...added].filter(({ name, size }) => !files.some((file) => file.name === name && file.size === size)));
  showFiles();
}

async function read(file) {
  if (file.size > about.max_bytes) {
    throw new Error(`${file.name} is larger than the limit of ${about.max_bytes / 2 ** 20} MiB. Use sqg ask.`);
  }
  const query = new URLSearchParams({ name: file.name, pages: isPdf(file) ? $("pages").value.trim() : "" });
  const result = await (await call(`read?${query}`, file)).json();
  result.warnings.forEach(notify);
  return result.passages.map((each) => new Passage(each, edited));
}

function edited() {
  isSaved = false;
  noteSelection(); // redrawing a passage ends a selection in it, without an event
  refresh();
}

async function start(event) {
  event.preventDefault();
  $("notices").replaceChildren();
  const sources = $("text").value.trim() ? [new File([$("text").value], "Your text"), ...files] : files;
  if (!sources.length) notify("Paste a text, or add a file.");
  const found = [];
  $("source").inert = true;
  for (const file of sources) {
    $("status").textContent = `Reading ${file.name}`;
    await read(file).then((its) => found.push(its), (error) => notify(error.message));
  }
  $("source").inert = false;
  passages = found.flat();
  for (const passage of passages) $("passages").append(passage.element);
  refresh();
  scrollTo(0, 0);
  if (event.submitter !== $("choose") && passages.length) await pick();
}

async function pick() {
  const controller = (picking = new AbortController());
  for (const passage of passages.filter((each) => !each.isPicked)) {
    refresh();
    passage.say("Writing questions", true);
    try {
      const { turns } = await ask(passage, { count: $("count").valueAsNumber || null }, controller.signal);
      passage.isPicked = true;
      passage.add(turns);
      passage.say(turns.length ? "" : "No good question was found here.");
    } catch (error) {
      passage.say(controller.signal.aborted ? "" : error.message);
      break;
    }
  }
  if (picking === controller) picking = null;
  refresh();
}

function noteSelection() {
  const range = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
  const passage = range && passages.find((each) => each.element.contains(range.startContainer));
  const span = passage?.spanOf(range);
  selected = span ? { passage, span } : null;
  $("ask-selection").hidden = !selected;
  if (selected) $("ask-selection").textContent = `Ask about “${passage.slice(...span)}”`;
}

async function askSelection() {
  const { passage, span } = selected;
  getSelection().removeAllRanges();
  passage.say("Writing a question", true);
  const before = passage.kept.filter((turn) => turn.start < span[0]).slice(-TURNS_OF_CONTEXT);
  try {
    const { turns } = await ask(passage, { answers: [...before.map(({ start, end }) => [start, end]), span] });
    const turn = turns.find(({ start, end }) => start === span[0] && end === span[1]);
    passage.add([turn ?? { question: "", answer: passage.slice(...span), start: span[0], end: span[1] }]);
    passage.say(turn?.question ? "" : "The model found no good question for that answer. Write your own, or drop it.");
  } catch (error) {
    passage.say(error.message);
  }
}

async function download() {
  const format = $("format").value;
  try {
    const blank = passages.flatMap((passage) => passage.kept).find((turn) => !turn.question);
    if (blank) return blank.row.querySelector(".question").focus();
    const response = await call("export", { format, passages, standalone: $("standalone").checked });
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: `questions${about.formats[format]}` }).click();
    URL.revokeObjectURL(href);
    isSaved = true;
  } catch (error) {
    notify(error.message);
    scrollTo(0, 0);
  }
}

function hasUnsavedTurns() {
  return !isSaved && passages.some((passage) => passage.kept.length);
}

function startOver() {
  if (hasUnsavedTurns() && !confirm("These questions have not been downloaded. Discard them?")) return;
  picking?.abort();
  passages = [];
  for (const id of ["passages", "notices"]) $(id).replaceChildren();
  noteSelection();
  refresh();
}

$("source").onsubmit = start;
$("browse").onclick = () => $("files").click();
$("files").onchange = () => {
  addFiles($("files").files);
  $("files").value = "";
};
$("pick-rest").onclick = pick;
$("stop").onclick = () => picking?.abort();
$("back").onclick = startOver;
$("download").onclick = download;
$("ask-selection").onpointerdown = (event) => event.preventDefault(); // or pressing it would end the selection
$("ask-selection").onclick = askSelection;
document.onselectionchange = noteSelection;
document.ondragover = document.ondragleave = document.ondrop = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dragging", event.type === "dragover");
  if (event.type === "drop") addFiles(event.dataTransfer.files);
};
addEventListener("beforeunload", (event) => hasUnsavedTurns() && event.preventDefault());

about = await (await call("about")).json();
$("model").textContent = about.model.startsWith("api:")
  ? `Your text is sent to the chat server that you named, where ${about.model.slice(4)} writes the questions.`
  : `The model “${about.model}” runs on this machine. Your text is sent nowhere, and is not stored.`;
