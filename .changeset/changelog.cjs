// Changelogs are for a package's users, so their lines carry no commit hashes.
module.exports = {
  getReleaseLine: ({ summary }) => `- ${summary.trim().replaceAll("\n", "\n  ")}`,
  getDependencyReleaseLine: (_changesets, updated) =>
    updated.map(({ name, newVersion }) => `- Uses ${name} ${newVersion}.`).join("\n"),
};
