// Starts `levelmod lsp`, which does all the work.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
exports.activate = async () => {
  const settings = vscode.workspace.getConfiguration("levelmod");
  const command = settings.get("path", "levelmod");
  client = new LanguageClient(
    "levelmod",
    { command, args: ["lsp"] },
    {
      // Starbound has dozens of extensions, so the server tells which files are its own.
      documentSelector: [{ scheme: "file" }, { scheme: "untitled", language: "levelmod" }],
      initializationOptions: settings,
      synchronize: { configurationSection: "levelmod" },
    },
  );
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(`\`${command}\` does not start. Give its path in the setting levelmod.path.`);
  }
};

/** @returns {Promise<void> | undefined} */
exports.deactivate = () => (client?.isRunning() ? client.stop() : undefined);
