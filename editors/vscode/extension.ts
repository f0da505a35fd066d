import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  context.subscriptions.push(
    commands.registerCommand("imcc.restart", restart),
    workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("imcc.path")) {
        await restart();
      }
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  const old = client;
  client = undefined;
  if (old?.isRunning()) {
    await old.dispose();
  }
}

async function restart(): Promise<void> {
  await deactivate();
  const command = workspace.getConfiguration("imcc").get("path", "imcc");
  client = new LanguageClient("imcc", "imcc", { command, args: ["lsp"] }, { documentSelector: [{ language: "imc" }] });
  try {
    await client.start();
  } catch {
    void window.showErrorMessage("Cannot start imcc. Install it, or give its full path in the setting imcc.path.");
  }
}
