/** The browser's end of nbagents.notebook.outlet. The kernel opens one comm for each asking cell. */

import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import type { Cell, CodeCell, ICellModel, ICodeCellModel } from '@jupyterlab/cells';
import type { IDisplayData } from '@jupyterlab/nbformat';
import { INotebookTracker, NotebookActions, type NotebookPanel } from '@jupyterlab/notebook';
import type { Kernel } from '@jupyterlab/services';

import { sendCellsAbove } from './above';
import { EXPORT_STYLE, exportOnClick } from './exports';
import { openFilesAsTheyAre } from './links';
import type { CellRun, Delivery, Repainted } from './placing';
import { deleted, deliver, dropWidgets, findCell, isLive, record, repaint, savedCards, show } from './placing';

const CELLS_TARGET = 'nbagents.cells';
const RECONNECT_TARGET = 'nbagents.reconnect';
const SAVED_CARDS_TARGET = 'nbagents.saved_cards';

interface Opening {
  asking: string;
  /** Present after a reconnection: the asking cell as it was, in case it was never saved. */
  origin?: { path: string; source: string };
}

interface Update {
  delivery?: Delivery;
  view?: IDisplayData;
  runs?: CellRun[];
}

function kernelOf(panel: NotebookPanel): Kernel.IKernelConnection | undefined {
  return panel.sessionContext.session?.kernel ?? undefined;
}

function restoreAskingCell(panel: NotebookPanel, id: string, source: string): void {
  const notebook = panel.context.model;
  const cell = findCell(notebook, id);
  if (!cell) {
    notebook.sharedModel.addCell({ id, cell_type: 'code', source, metadata: { trusted: true } });
  } else if (!cell.sharedModel.getSource().trim()) {
    cell.sharedModel.setSource(source);
  }
}

function serve(comm: Kernel.IComm, { asking, origin }: Opening, panels: NotebookPanel[]): void {
  const panel =
    panels.find(each => findCell(each.context.model, asking)) ??
    panels.find(each => each.context.path === origin?.path);
  if (!panel) {
    comm.close();
    return;
  }
  if (origin) {
    restoreAskingCell(panel, asking, origin.source);
  }
  const { context } = panel;
  const notebook = context.model;
  const withAskingCell = (act: (cell: ICellModel | undefined) => void) => {
    if (!context.isDisposed && !comm.isDisposed) {
      act(findCell(notebook, asking));
    }
  };
  // Deferred, because moving a cell removes it for a moment.
  const reportDeletions = (_: unknown, change: { type: string }) => {
    if (change.type === 'remove') {
      setTimeout(() => withAskingCell(cell => comm.send({ deleted: cell ? deleted(notebook, cell) : [asking] })));
    }
  };

  // A rerun queues behind the execution that waits for the run, so the kernel is told to let go.
  const reportRerun = (_: unknown, { cell }: { cell: Cell }) =>
    withAskingCell(own => own === cell.model && comm.send({ rerun: true }));
  // A cell ahead of the rerun may fail, and the kernel then drops it. The run is still there.
  let lastView: IDisplayData | undefined;
  const undoDroppedRerun = (_: unknown, { cell }: { cell: Cell }) =>
    withAskingCell(own => {
      const outputs = (own as ICodeCellModel | undefined)?.outputs;
      if (own === cell.model && lastView && isLive(lastView) && outputs?.length === 0) {
        outputs.add(lastView);
        comm.send({ rerun: false });
      }
    });

  notebook.cells.changed.connect(reportDeletions);
  NotebookActions.executionScheduled.connect(reportRerun);
  NotebookActions.executed.connect(undoDroppedRerun);
  comm.onClose = () => {
    notebook.cells.changed.disconnect(reportDeletions);
    NotebookActions.executionScheduled.disconnect(reportRerun);
    NotebookActions.executed.disconnect(undoDroppedRerun);
  };
  comm.onMsg = message =>
    withAskingCell(cell => {
      const { delivery, view, runs } = message.content.data as Update;
      if (cell && runs?.length) {
        record(cell, runs);
      }
      if (cell && delivery) {
        deliver(notebook, cell, delivery);
      }
      if (cell && view) {
        lastView = view;
        show(cell, view, executionHere(panel, cell));
      }
    });
  withAskingCell(cell => comm.send({ origin: { path: context.path, source: cell!.sharedModel.getSource() } }));
}

/** A run has changed. The kernel is told of the cards on the page, and closes with those that have lapsed. */
function serveSavedCards(comm: Kernel.IComm, panels: NotebookPanel[]): void {
  const notebooks = () => panels.filter(panel => !panel.isDisposed).map(panel => panel.context.model);
  comm.onClose = message => {
    const cards = message.content.data as unknown as Record<string, Repainted>;
    notebooks().forEach(notebook => repaint(notebook, cards));
  };
  comm.send({ cards: notebooks().flatMap(savedCards) });
}

/** The cell's execution, if this page ran it. Jupyter itself keeps the output of that one up to date. */
function executionHere(panel: NotebookPanel, cell: ICellModel): string | undefined {
  const widget = panel.content.widgets.find(each => each.model === cell);
  const future = (widget as CodeCell | undefined)?.outputArea?.future;
  return future && !future.isDisposed ? future.msg.header.msg_id : undefined;
}

const plugin: JupyterFrontEndPlugin<void> = {
  id: 'nbagents:cells',
  description: 'Puts the scripts of an nbagents run into the notebook as cells.',
  autoStart: true,
  requires: [INotebookTracker],
  activate: (app, tracker: INotebookTracker) => {
    sendCellsAbove();
    document.head.append(Object.assign(document.createElement('style'), { textContent: EXPORT_STYLE }));

    const panelsOn = (id: string) => tracker.filter(panel => panel.context.isReady && kernelOf(panel)?.id === id);

    const connect = async (panel: NotebookPanel) => {
      await panel.context.ready;
      const id = kernelOf(panel)?.id;
      // Of the notebooks that share a kernel, only one has the connection that carries comms.
      const kernel = id && panelsOn(id).map(kernelOf).find(each => each?.handleComms);
      if (kernel) {
        kernel.registerCommTarget(CELLS_TARGET, (comm, message) =>
          serve(comm, message.content.data as unknown as Opening, panelsOn(id))
        );
        kernel.registerCommTarget(SAVED_CARDS_TARGET, comm => serveSavedCards(comm, panelsOn(id)));
        kernel.createComm(RECONNECT_TARGET).open();
      }
    };

    tracker.widgetAdded.connect((_, panel) => {
      const { context, sessionContext } = panel;
      openFilesAsTheyAre(app, panel);
      exportOnClick(panel);
      // A second view of a notebook shares the first one's widgets.
      if (!context.isReady) {
        void context.ready.then(() => dropWidgets(context.model));
      }
      sessionContext.statusChanged.connect((_, status) => {
        if (['restarting', 'autorestarting', 'dead'].includes(status)) {
          dropWidgets(context.model);
        }
      });
      void connect(panel);
      panel.sessionContext.kernelChanged.connect(() => void connect(panel));
      panel.sessionContext.connectionStatusChanged.connect((_, status) => {
        if (status === 'connected') {
          void connect(panel);
        }
      });
    });
  }
};

export default plugin;
