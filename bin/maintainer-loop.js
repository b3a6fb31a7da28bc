#!/usr/bin/env node
// The package.json beside this file makes it CommonJS, like the bundle.
require("../dist/main.cjs");
