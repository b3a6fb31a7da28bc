/** Where `gh` looks for a token, in its order: for the hosts that GitHub runs, and for Enterprise Server. */
export const HOSTED_TOKENS = ["GH_TOKEN", "GITHUB_TOKEN"];
export const SERVER_TOKENS = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
export const TRACKER_TOKENS = [...SERVER_TOKENS, ...HOSTED_TOKENS];
