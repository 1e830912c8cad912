// An OpenID provider with one client, which must use PKCE. Any password is right.
// Usage: node oidc_provider.mjs PACKAGE_FOLDER SCRIPT.json, which is read again for each request.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [folder, scriptPath] = process.argv.slice(2);
const script = () => JSON.parse(readFileSync(scriptPath));
const { default: Provider } = await import(pathToFileURL(`${folder}/lib/index.js`));
const { issuer, client } = script();

const provider = new Provider(issuer, {
  clients: [client],
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"], profile: ["preferred_username"] },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...script().people[sub] }) }),
});

provider.use(async (context, next) => {
  const fault = script().faults[context.path];
  if (fault === "silence") return new Promise(() => {});
  if (fault === "hang up") return context.req.socket.destroy();
  await next();
  if (fault?.status) context.status = fault.status;
  if (fault?.text) context.body = fault.text;
  if (fault?.fields) context.body = { ...context.body, ...fault.fields };
  for (const name of fault?.without ?? []) delete context.body[name];
  if (context.body?.access_token) console.log("issued", context.body.access_token, context.body.id_token ?? "");
  // Its pages would fetch a font from the internet.
  if (typeof context.body === "string") context.body = context.body.replace(/@import url\(.*?\);/, "");
});

provider.listen(new URL(issuer).port, "127.0.0.1");
