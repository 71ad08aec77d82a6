// Node runs this at the start of a recorded agent. `../watch.py` says what it is for.
const { channel } = require("diagnostics_channel");
const { appendFileSync } = require("fs");

const { pattern, gateway, log } = JSON.parse(process.env.SIP_BENCH_WATCH);

function inspect(host, path, headers) {
  const isStray = new RegExp(pattern).test(`${host}${path.split("?")[0]} ${headers}`);
  if (isStray || host === gateway) appendFileSync(log, `${host}\n`);
  // A subscriber cannot refuse a request, so the process ends before it is sent.
  if (isStray && host !== gateway) process.exit(1);
}

channel("undici:request:create").subscribe(({ request }) =>
  inspect(new URL(request.origin).host, request.path, String(request.headers).toLowerCase()),
);
channel("http.client.request.start").subscribe(({ request }) =>
  inspect(request.getHeader("host"), request.path, request.getHeaderNames()),
);
