/** Help with the user's own cells: the Fix button, and telling the kernel what is around an asking cell. */

import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import type { Cell, ICellModel, ICodeCellModel } from '@jupyterlab/cells';
import type { IError } from '@jupyterlab/nbformat';
import { INotebookTracker, type Notebook, NotebookActions, type NotebookPanel } from '@jupyterlab/notebook';

/** Read by nbagents.notebook.help_surroundings. */
const PAGE_METADATA = 'nbagents_page';
const FIX = '%deepinsight_fix';
export const LOAD = "get_ipython().extension_manager.load_extension('nbagents')";
const LOADS = /^\s*%(re)?load_ext\s+nbagents\b/m;
const OWN_MAGIC = /^\s*([\w.]+\s*=\s*)?%%?deepinsight/m;
const MOST_CELLS = 50;
const MESSAGE_ENDS = 20_000;

const STYLE = `
.nba-fix-row { margin: 4px 0 2px calc(var(--jp-cell-prompt-width) + var(--jp-cell-collapser-width)); }
.nba-fix {
  padding: 3px 14px; border: 1px solid var(--jp-brand-color1); border-radius: 5px; background: none; cursor: pointer;
  color: var(--jp-ui-font-color1); font: 600 var(--jp-ui-font-size1) var(--jp-ui-font-family);
}
.nba-fix:hover, .nba-fix:focus-visible { background: var(--jp-brand-color1); color: #fff; }
@media print { .nba-fix-row { display: none; } }`;

function sourceOf(cell: ICellModel | undefined): string {
  return cell?.sharedModel.getSource() ?? '';
}

/** Far more than a model is sent, so that this cut never shows. */
function ends(text: string): string {
  return text.length <= 2 * MESSAGE_ENDS ? text : `${text.slice(0, MESSAGE_ENDS)}\n${text.slice(-MESSAGE_ENDS)}`;
}

/** The error that a cell shows, unless it is an interrupt or comes from one of our magics. */
function failureOf(cell: ICodeCellModel): IError | undefined {
  for (let index = cell.outputs.length - 1; index >= 0; index--) {
    if (cell.outputs.get(index).type === 'error') {
      const error = cell.outputs.get(index).toJSON() as IError;
      return error.ename === 'KeyboardInterrupt' || OWN_MAGIC.test(sourceOf(cell)) ? undefined : error;
    }
  }
  return undefined;
}

/**
 * A cell's metadata goes out with its execute request, so this arrives in time on every kernel, which a comm
 * message doesn't. The request is made in the same tick, and the metadata is gone before it can be saved.
 */
function describeSurroundings(notebook: Notebook, asking: Cell): void {
  const cells = notebook.widgets.map(cell => cell.model);
  const index = cells.indexOf(asking.model);
  const code = cells.slice(0, index).filter((cell): cell is ICodeCellModel => cell.type === 'code');
  const above = code.slice(-MOST_CELLS).map(cell => {
    const error = failureOf(cell);
    const traceback = error ? `${error.ename}: ${ends(error.evalue)}` : '';
    return { id: cell.id, source: sourceOf(cell), count: cell.executionCount, traceback };
  });
  asking.model.setMetadata(PAGE_METADATA, { above, below: sourceOf(cells[index + 1]) });
  queueMicrotask(() => asking.model.deleteMetadata(PAGE_METADATA));
}

/** Asks in a cell under the failed one. A second click runs that cell again. */
async function fix(panel: NotebookPanel, failed: Cell): Promise<void> {
  const notebook = panel.content;
  // Or the notebook's magics would be unknown after a restart.
  if (!notebook.widgets.some(cell => LOADS.test(sourceOf(cell.model)))) {
    const source = '%load_ext nbagents';
    panel.context.model.sharedModel.insertCell(0, { cell_type: 'code', source, metadata: { trusted: true } });
  }
  const below = notebook.widgets.indexOf(failed) + 1;
  if (sourceOf(notebook.widgets[below]?.model) !== FIX) {
    panel.context.model.sharedModel.insertCell(below, { cell_type: 'code', source: FIX, metadata: { trusted: true } });
  }
  notebook.deselectAll();
  notebook.activeCellIndex = below;
  panel.sessionContext.session?.kernel?.requestExecute({ code: LOAD, silent: true, stop_on_error: false });
  await NotebookActions.run(notebook, panel.sessionContext);
}

function offerFix(panel: NotebookPanel, cell: Cell): void {
  const model = cell.model as ICodeCellModel;
  const row = Object.assign(document.createElement('div'), { className: 'nba-fix-row' });
  const button = Object.assign(document.createElement('button'), {
    className: 'nba-fix',
    textContent: 'Fix',
    title: 'Send this cell and its error to your model, and get a fix in a new cell',
    onclick: () => void fix(panel, cell)
  });
  row.append(button);
  const update = () => {
    if (!cell.isDisposed && failureOf(model) && panel.context.model.defaultKernelLanguage === 'python') {
      cell.node.append(row);
    } else {
      row.remove();
    }
  };
  model.outputs.changed.connect(update, cell);
  void cell.ready.then(update);
}

const plugin: JupyterFrontEndPlugin<void> = {
  id: 'nbagents:help',
  description: 'Offers to fix a cell that failed.',
  autoStart: true,
  requires: [INotebookTracker],
  activate: (_app, tracker: INotebookTracker) => {
    document.head.append(Object.assign(document.createElement('style'), { textContent: STYLE }));
    NotebookActions.executionScheduled.connect((_, { notebook, cell }) => {
      if (OWN_MAGIC.test(sourceOf(cell.model))) {
        describeSurroundings(notebook, cell);
      }
    });
    tracker.widgetAdded.connect(async (_, panel) => {
      const watched = new WeakSet<Cell>();
      const watchNewCells = () => {
        for (const cell of panel.content.widgets) {
          if (cell.model.type === 'code' && !watched.has(cell)) {
            watched.add(cell);
            offerFix(panel, cell);
          }
        }
      };
      await panel.context.ready;
      panel.context.model.cells.changed.connect(watchNewCells, panel);
      watchNewCells();
    });
  }
};

export default plugin;
