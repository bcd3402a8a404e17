/** The export buttons of a finished card, which nbagents.notebook.export_views leaves hidden. */

import type { ICodeCellModel } from '@jupyterlab/cells';
import type { IDisplayData } from '@jupyterlab/nbformat';
import type { NotebookPanel } from '@jupyterlab/notebook';

import { LOAD } from './help';

const MARK = 'nbagents_export';
const MAGICS = "get_ipython().magics_manager.registry['DeepInsightMagics']";

export const EXPORT_STYLE = `
.jp-Notebook .nba-export-buttons { display: flex !important; flex-wrap: wrap; gap: 8px; align-items: center; }
.jp-Notebook .nba-export-hint { display: none; }
@media print { .jp-Notebook .nba-export-buttons { display: none !important; } }`;

/** Under the card, in place of what the last click gave. */
function showResult(cell: ICodeCellModel, data: IDisplayData['data']): void {
  const result: IDisplayData = { output_type: 'display_data', data, metadata: { [MARK]: true } };
  for (let index = 0; index < cell.outputs.length; index++) {
    if (cell.outputs.get(index).metadata[MARK]) {
      cell.outputs.set(index, result);
      return;
    }
  }
  cell.outputs.add(result);
}

/** The button names the run and the format, so any kernel will do, also one that has just started. */
async function exportRun(panel: NotebookPanel, cell: ICodeCellModel, button: HTMLButtonElement): Promise<void> {
  const kernel = panel.sessionContext.session?.kernel;
  if (!kernel) {
    showResult(cell, { 'text/plain': 'Start a kernel, and click again.' });
    return;
  }
  const run = button.closest<HTMLElement>('.nba-export-buttons')!.title;
  const code = `${LOAD}\n${MAGICS}.export_from_card(${JSON.stringify(run)}, ${JSON.stringify(button.value)})`;
  const label = button.textContent;
  Object.assign(button, { disabled: true, textContent: 'Exporting…' });
  try {
    const future = kernel.requestExecute({ code, silent: true, stop_on_error: false });
    future.onIOPub = ({ content }) => {
      const { data, metadata } = content as Partial<IDisplayData>;
      if (data && metadata?.[MARK]) {
        showResult(cell, data);
      }
    };
    const { content } = await future.done;
    if (content.status !== 'ok') {
      throw new Error(content.status === 'error' ? content.evalue : 'A cell ahead of it failed');
    }
  } catch (error) {
    showResult(cell, { 'text/plain': `Nothing was exported. Click again. (${(error as Error).message})` });
  } finally {
    Object.assign(button, { disabled: false, textContent: label });
  }
}

export function exportOnClick(panel: NotebookPanel): void {
  panel.node.addEventListener('click', event => {
    const button = (event.target as Element).closest<HTMLButtonElement>('.nba-export-buttons button');
    const cell = button && panel.content.widgets.find(each => each.node.contains(button));
    if (button && cell?.model.type === 'code') {
      void exportRun(panel, cell.model as ICodeCellModel, button);
    }
  });
}
