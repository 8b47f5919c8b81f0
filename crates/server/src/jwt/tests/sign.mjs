// Prints signed.json: public keys, and tokens from a signer that shares no code with the verifier.

import { constants, createHmac, generateKeyPairSync, sign } from 'node:crypto';

const claims = { iss: 'site', aud: 'play', sub: 'ann', game: 'dots', exp: 9_999_999_999 };
const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
const token = (header, signer) => {
  const body = `${encode(header)}.${encode(claims)}`;
  return `${body}.${signer(Buffer.from(body)).toString('base64url')}`;
};

const pss = { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: 32 };
const raw = { dsaEncoding: 'ieee-p1363' };
const signed = {};
for (const [kid, alg, type, size, digest, options] of [
  ['RS256', 'RS256', 'rsa', { modulusLength: 2048 }, 'sha256'],
  ['PS256', 'PS256', 'rsa', { modulusLength: 2048 }, 'sha256', pss],
  ['ES256', 'ES256', 'ec', { namedCurve: 'P-256' }, 'sha256', raw],
  ['ES384', 'ES384', 'ec', { namedCurve: 'P-384' }, 'sha384', raw],
  ['EdDSA', 'EdDSA', 'ed25519', {}, null],
  ['weak', 'RS256', 'rsa', { modulusLength: 1024 }, 'sha256'],
]) {
  const { publicKey, privateKey } = generateKeyPairSync(type, size);
  const signer = (body) => sign(digest, body, { key: privateKey, ...options });
  const pem = publicKey.export({ type: 'spki', format: 'pem' });
  signed[kid] = {
    key: { ...publicKey.export({ format: 'jwk' }), kid },
    token: token({ alg, kid }, signer),
    nameless: token({ alg }, signer),
    hmac: token({ alg: 'HS256', kid }, (body) => createHmac('sha256', pem).update(body).digest()),
  };
}
console.log(JSON.stringify(signed, null, 2));
