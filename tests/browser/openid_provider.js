/**
 * A real OpenID provider on loopback, for tests: `node openid_provider.js PORT REDIRECT_URI CLIENT_ID SECRET`.
 * It believes any name, and has a new key at each start. Its pages are our own, since the library's load a font from elsewhere.
 */

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const [port, redirectUri, client_id, client_secret] = process.argv.slice(2);
const issuer = `http://127.0.0.1:${port}`;
const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });

const PAGE = `<!doctype html><link rel="icon" href="data:,"><form>
  <label>Staff name <input name="login"></label><button>Continue</button><button name="cancel">Cancel</button>
</form>`;

const provider = new Provider(issuer, {
  clients: [{ client_id, client_secret, redirect_uris: [redirectUri] }],
  jwks: { keys: [key] },
  cookies: { keys: [randomUUID()] },
  claims: { openid: ["sub"], profile: ["preferred_username"] },
  conformIdTokenClaims: false, // puts the profile in the ID token
  features: { devInteractions: { enabled: false } },
  pkce: { required: () => true },
  findAccount: (_, accountId) => ({
    accountId,
    claims: () => ({ sub: accountId, preferred_username: accountId }),
  }),
  renderError: (context, error) => {
    context.body = error;
  },
});

async function interact(request, response, answer) {
  if (answer.has("cancel")) return provider.interactionFinished(request, response, { error: "access_denied" });
  const accountId = answer.get("login");
  if (!accountId) return response.setHeader("Content-Type", "text/html").end(PAGE);
  const grant = new provider.Grant({ accountId, clientId: client_id });
  grant.addOIDCScope("openid profile");
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

const serve = provider.callback();
createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url, issuer);
  return pathname.startsWith("/interaction/")
    ? interact(request, response, searchParams)
    : serve(request, response);
}).listen(port, "127.0.0.1", () => console.log("listening"));
