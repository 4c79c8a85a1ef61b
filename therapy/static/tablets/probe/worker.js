// Registering this empty worker shows whether the device trusts the certificate: see abilities.js.
