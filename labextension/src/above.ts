/** Tells the kernel which asking cells stand above the one that is run. */

import type { ICellModel } from '@jupyterlab/cells';
import { NotebookActions } from '@jupyterlab/notebook';

import { runsOf } from './placing';

const METADATA = 'nbagents_above';
const ASKS = /^[^#\n]*%deepinsight(_resume|_refresh)?(\s|$)/m;
const NAMES_DATA = /^\s*([\w.]+\s*=\s*)?%%?deepinsight(_refresh)?\s(.*\s)?--data[\s=]/m;

function describe(cell: ICellModel) {
  return { id: cell.id, runs: runsOf(cell), names_data: NAMES_DATA.test(cell.sharedModel.getSource()) };
}

export function sendCellsAbove(): void {
  NotebookActions.executionScheduled.connect((_, { notebook, cell }) => {
    if (notebook.model && cell.model.sharedModel.getSource().includes('deepinsight')) {
      const cells = [...notebook.model.cells];
      const asking = cells
        .slice(0, cells.indexOf(cell.model))
        .filter(other => other.type === 'code' && ASKS.test(other.sharedModel.getSource()));
      // A cell's metadata goes out with its code at once. Saved, this part of it would go stale.
      cell.model.setMetadata(METADATA, asking.reverse().map(describe));
      setTimeout(() => cell.model?.deleteMetadata(METADATA));
    }
  });
}
