// Keeps a session's snapshot and files in this tab, and returns them to a new session.
// The snapshot is in sessionStorage. Each file is in IndexedDB, encrypted with a key in sessionStorage.

/**
 * @typedef {{role: "restore", sessionId: string, phase: "new" | "waiting" | "receiving" | "failed" | "settled",
 *   chunk: [digest: string, offset: number] | null, chunkBytes: number}} RestoreData
 * @typedef {{role: "save", sessionId: string, snapshot: string | null, digests: string[],
 *   newDigests: string[], inlineFiles: Record<string, string>, runId: string}} SaveData
 * @typedef {(name: string, value: unknown) => void} Trigger
 * @typedef {{id: string, key: string} | {base64: string}} FileRecord
 */

const SNAPSHOT_KEY = "linreg.snapshot";
const FILE_PREFIX = "linreg.file.";
const DIGEST_LENGTH = 64;
const HOUR_MS = 3_600_000;
const MAX_AGE_MS = 24 * HOUR_MS;
const MAX_UNENCRYPTED_BYTES = 2 * 1024 * 1024;

/** @type {Map<string, Blob>} Outlives a session, so a reconnection needs no storage. */
const files = new Map();
/** @type {Map<string, () => Promise<unknown>>} Releases this tab's lock on an IndexedDB entry, by its id. */
const lockReleases = new Map();
let snapshot = readSnapshot();
let requestedRunId = "";
let queue = Promise.resolve();
let taskCount = 0;

/** Returns undefined if `action` throws, as blocked or full storage does. @template T @param {() => T} action */
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** Runs storage tasks in order. A failed task loses only a stored copy. @param {() => Promise<unknown>} task */
function enqueue(task) {
  const { dataset } = document.documentElement;
  dataset.linregStorageTasks = String(++taskCount);
  const finishTask = () => {
    dataset.linregStorageTasks = String(--taskCount);
  };
  queue = queue.then(task).then(finishTask, finishTask);
}

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function awaitRequest(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * Timestamps have their own store, so that renewing one does not rewrite its file.
 * @template T @param {(contents: IDBObjectStore, timestamps: IDBObjectStore) => T | Promise<T>} action
 */
async function runTransaction(action) {
  const request = indexedDB.open("linreg", 1);
  const names = ["contents", "timestamps"];
  request.onupgradeneeded = () => names.map((name) => request.result.createObjectStore(name));
  const database = await awaitRequest(request);
  const transaction = database.transaction(names, "readwrite");
  database.close();
  const completion = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  const result = action(transaction.objectStore(names[0]), transaction.objectStore(names[1]));
  return (await Promise.all([result, completion]))[0];
}

/** @param {IDBValidKey} id */
function deleteEntry(id) {
  return runTransaction((contents, timestamps) => [contents.delete(id), timestamps.delete(id)]);
}

async function deleteExpiredEntries() {
  const [ids, times] = await runTransaction((_, timestamps) =>
    Promise.all([awaitRequest(timestamps.getAllKeys()), awaitRequest(timestamps.getAll())]),
  );
  await Promise.all(ids.filter((_, index) => !(Date.now() - times[index] <= MAX_AGE_MS)).map(deleteEntry));
}

/** @returns {Map<string, FileRecord>} The record of each stored file, by digest. */
function readRecords() {
  const keys = attempt(() => Object.keys(sessionStorage).filter((key) => key.startsWith(FILE_PREFIX))) ?? [];
  return new Map(
    keys.map((key) => [key.slice(FILE_PREFIX.length), attempt(() => JSON.parse(sessionStorage[key])) ?? {}]),
  );
}

/** A duplicated tab shares its entries with the original, and must not delete them. @param {string} id */
function lockEntry(id) {
  const { promise, resolve } = Promise.withResolvers();
  const lock = navigator.locks?.request(id, { mode: "shared" }, () => promise).catch(() => {});
  lockReleases.set(id, () => {
    resolve(undefined);
    return lock;
  });
}

/** @param {Blob} blob @returns {Promise<string>} */
function encodeBase64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split("base64,")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

/** @param {string} text */
function decodeBase64(text) {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}

/** @param {Blob} file @returns {Promise<FileRecord>} */
async function writeEncrypted(file) {
  const [rawKey, iv] = [32, 12].map((length) => crypto.getRandomValues(new Uint8Array(length)));
  const key = await crypto.subtle.importKey("raw", rawKey, "AES-GCM", false, ["encrypt"]);
  const ciphertext = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, key, await file.arrayBuffer());
  const id = crypto.randomUUID();
  await runTransaction((contents, timestamps) => [
    contents.put({ iv, ciphertext }, id),
    timestamps.put(Date.now(), id),
  ]);
  lockEntry(id);
  return { id, key: await encodeBase64(new Blob([rawKey])) };
}

/** Plain HTTP has no WebCrypto, so only sessionStorage may hold a file. @param {string} digest */
async function writeFile(digest) {
  const file = files.get(digest);
  if (!file) return;
  const record = await writeEncrypted(file).catch(
    async () => file.size <= MAX_UNENCRYPTED_BYTES && { base64: await encodeBase64(file) },
  );
  if (record) sessionStorage.setItem(FILE_PREFIX + digest, JSON.stringify(record));
}

/** @param {FileRecord | undefined} record */
async function readFile(record) {
  if (!record) return undefined;
  if ("base64" in record) return new Blob([decodeBase64(record.base64)]);
  const { iv, ciphertext } = await runTransaction((contents) => awaitRequest(contents.get(record.id)));
  const key = await crypto.subtle.importKey("raw", decodeBase64(record.key), "AES-GCM", false, ["decrypt"]);
  return new Blob([await crypto.subtle.decrypt({ name: "AES-GCM", iv }, key, ciphertext)]);
}

/** Deletes every file that is not in `digests`. @param {string[]} digests */
async function retainFiles(digests) {
  for (const digest of files.keys()) if (!digests.includes(digest)) files.delete(digest);
  const unused = [...readRecords()].filter(([digest]) => !digests.includes(digest));
  for (const [digest] of unused) sessionStorage.removeItem(FILE_PREFIX + digest);
  for (const [, record] of unused) {
    if (!("id" in record)) continue;
    await lockReleases.get(record.id)?.();
    await navigator.locks.request(record.id, { ifAvailable: true }, (lock) => lock && deleteEntry(record.id));
  }
}

/** Keeps an open tab's entries from expiring, and rewrites any that expired while it was asleep. */
async function renewEntries() {
  for (const [digest, record] of readRecords()) {
    if (!("id" in record)) continue;
    const isPresent = await runTransaction(
      async (_, timestamps) =>
        (await awaitRequest(timestamps.count(record.id))) && timestamps.put(Date.now(), record.id),
    );
    if (!isPresent) await writeFile(digest);
  }
}

/** @returns {string | null} */
function readSnapshot() {
  return attempt(() => sessionStorage.getItem(SNAPSHOT_KEY)) ?? history.state?.[SNAPSHOT_KEY] ?? null;
}

/** Moves a snapshot to each new history entry. Start over could not erase a copy in an earlier entry. */
function wrapPushState() {
  const pushState = history.pushState.bind(history);
  history.pushState = (state, unused, url) => {
    const text = history.state?.[SNAPSHOT_KEY];
    if (text) history.replaceState({ ...history.state, [SNAPSHOT_KEY]: null }, "");
    pushState(text ? { ...state, [SNAPSHOT_KEY]: text } : state, unused, url);
  };
}

/** Where sessionStorage is blocked or full, the history entry has the snapshot. @param {string | null} text */
function writeSnapshot(text) {
  snapshot = text;
  attempt(() => sessionStorage.removeItem(SNAPSHOT_KEY));
  if (text) attempt(() => sessionStorage.setItem(SNAPSHOT_KEY, text));
  const fallback = attempt(() => sessionStorage.getItem(SNAPSHOT_KEY)) ? null : text;
  if ((history.state?.[SNAPSHOT_KEY] ?? null) !== fallback) {
    attempt(() => history.replaceState({ ...history.state, [SNAPSHOT_KEY]: fallback }, ""));
  }
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is absent on plain HTTP
  if (text) attempt(() => (document.cookie = "linreg_restore=1; path=/; SameSite=Strict"));
}

/** @param {RestoreData} data @param {Trigger} trigger */
function restoreSession({ sessionId, phase, chunk, chunkBytes }, trigger) {
  const { dataset } = document.documentElement;
  // Only an adopted session is visible and may save. One that has not received the snapshot would erase it.
  if (phase === "settled" || (phase === "new" && !snapshot)) dataset.linregSession = sessionId;
  dataset.linregSession ??= ""; // cancels the fallback that reveals the page if this script fails
  if (dataset.linregSession === sessionId || phase === "failed") return;
  if (!chunk) return trigger("reply", { snapshot });
  const [digest, offset] = chunk;
  enqueue(async () => {
    const file = files.get(digest) ?? (await readFile(readRecords().get(digest)).catch(() => undefined));
    if (file) files.set(digest, file);
    const text = file ? await encodeBase64(file.slice(offset, offset + chunkBytes)).catch(() => "") : "";
    trigger("reply", { chunk, fileSize: file?.size ?? 0, text });
  });
}

/** @param {SaveData} data @param {Trigger} trigger */
function saveSession({ sessionId, snapshot: text, digests, newDigests, inlineFiles, runId }, trigger) {
  if (document.documentElement.dataset.linregSession !== sessionId) return;
  writeSnapshot(text);
  for (const [digest, base64] of Object.entries(inlineFiles)) {
    if (files.has(digest)) continue;
    files.set(digest, new Blob([decodeBase64(base64)]));
    // Encryption is asynchronous, so sessionStorage holds the file until that ends.
    attempt(() => sessionStorage.setItem(FILE_PREFIX + digest, JSON.stringify({ base64 })));
    enqueue(() => writeFile(digest));
  }
  enqueue(() => retainFiles(digests));
  enqueue(renewEntries);
  const missingDigests = digests.filter((digest) => !files.has(digest) && !newDigests.includes(digest));
  if (missingDigests.length && requestedRunId !== runId) {
    requestedRunId = runId;
    trigger("request", missingDigests);
  }
}

/** @param {Uint8Array<ArrayBuffer>} data A file's digest in hexadecimal, followed by its content. */
function receiveFile(data) {
  const digest = new TextDecoder().decode(data.subarray(0, DIGEST_LENGTH));
  if (files.has(digest)) return;
  files.set(digest, new Blob([data.subarray(DIGEST_LENGTH)]));
  enqueue(() => writeFile(digest));
}

for (const record of readRecords().values()) if ("id" in record) lockEntry(record.id);
enqueue(deleteExpiredEntries);
setInterval(() => enqueue(renewEntries), HOUR_MS);
wrapPushState();
// A page from the back/forward cache would overwrite newer work, or show work that Start over has erased.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted && readSnapshot() !== snapshot) location.reload();
});

/** @param {{data: RestoreData | SaveData | Uint8Array<ArrayBuffer>, setTriggerValue: Trigger}} component */
export default function ({ data, setTriggerValue }) {
  if (data instanceof Uint8Array) receiveFile(data);
  else if (data.role === "restore") restoreSession(data, setTriggerValue);
  else saveSession(data, setTriggerValue);
}
