// Node runs this at the start of a recorded agent. `../watch.py` says what it is for.
const programs = require("child_process");
const { channel } = require("diagnostics_channel");
const { appendFileSync } = require("fs");
const http2 = require("http2");
const { syncBuiltinESMExports } = require("module");
const { basename } = require("path");
const { isMainThread } = require("worker_threads");

const watch = JSON.parse(process.env.SIP_BENCH_WATCH);
const log = (event, subject = "") => appendFileSync(watch.log, `${event} ${subject}\n`);

function inspect(host, path, headers) {
  if (host === watch.gateway) return log("called", host);
  if (!new RegExp(watch.calls).test(`${host}${path.split("?")[0]} ${headers}`)) return;
  log("called", host);
  process.exit(1); // A subscriber cannot refuse a request, so the process ends before it is sent.
}

function started(words) {
  const command = words.join(" ");
  for (const [, host, path] of command.matchAll(/https?:\/\/([^/\s"']+)(\/[^\s"']*)/g)) {
    inspect(host.split("@").at(-1), path, command);
  }
  if (new RegExp(watch.harmless).test(command)) return;
  const state = new RegExp(watch.several).test(command) ? "unwatched" : "started";
  log(state, basename(command.split(/[\s=]/)[0]));
}

// A proxy keeps a function's properties, which `util.promisify` looks for.
function wrap(owner, name, apply) {
  owner[name] = new Proxy(owner[name], { apply });
}

function before(owner, name, look) {
  wrap(owner, name, (original, self, given) => {
    look(...given);
    return original.apply(self, given);
  });
}

channel("undici:request:create").subscribe(({ request }) =>
  inspect(new URL(request.origin).host, request.path, String(request.headers).toLowerCase()),
);
channel("http.client.request.start").subscribe(({ request }) =>
  inspect(request.getHeader("host"), request.path, request.getHeaderNames()),
);
// gRPC and Amazon's SDK come this way.
wrap(http2, "connect", (connect, self, given) => {
  const session = connect.apply(self, given);
  before(session, "request", (headers = {}) => {
    const host = headers[":authority"] ?? given[0].host ?? new URL(given[0]).host;
    inspect(host, headers[":path"] ?? "/", Object.keys(headers));
  });
  return session;
});

// The channel tells of a program before it has its arguments, and not of one that is waited for.
channel("child_process").subscribe(({ process: child }) =>
  process.nextTick(() => started(child.spawnargs ?? [])),
);
for (const name of ["spawnSync", "execSync", "execFileSync"]) {
  before(programs, name, (file, more) => started([file, ...(Array.isArray(more) ? more : [])]));
}
before(process, "dlopen", (_, file) => {
  if (new RegExp(watch.native).test(file)) log("unwatched", basename(file));
});
syncBuiltinESMExports();

if (isMainThread && process.env.SIP_BENCH_WATCHED === watch.log) log("joined");
process.env.SIP_BENCH_WATCHED = watch.log;
