/** Where a run's cells go in a notebook. Delivering the same cells twice changes nothing. */

import type { ICellModel, ICodeCellModel } from '@jupyterlab/cells';
import type { ICell, IDisplayData, IOutput } from '@jupyterlab/nbformat';
import type { INotebookModel } from '@jupyterlab/notebook';
import type { JSONObject } from '@lumino/coreutils';

const METADATA = 'nbagents';
const WIDGET = 'application/vnd.jupyter.widget-view+json';

/** The metadata of a generated cell. The kernel sets `run`, `step` and `key`. */
interface Stamp {
  run: string;
  step: number;
  key: string;
  asking: string;
  checksum: number;
}

/** The metadata of an asking cell. It is saved with the notebook, so it and the cells are lost together. */
interface Receipt {
  /** A copy of the cell has another id, and starts afresh. */
  asking: string;
  delivered: string[];
  execution?: string;
  runs?: CellRun[];
}

/** What one magic in an asking cell made, and what that builds on. */
export interface CellRun {
  run: RunLink | null;
  parent?: RunLink | null;
}

interface RunLink {
  id: string;
  folder?: string;
}

export interface Delivery {
  run: string;
  /** The keys of all the run's cells so far, in plan order. */
  order: string[];
  cells: ICell[];
}

/** The metadata of a run's output in the asking cell. */
interface Label {
  execution: string;
  outlet: string;
  version: number;
  /** What any kernel needs to paint a finished run's card again. */
  saved?: JSONObject;
}

/** A finished run's card, as it is to look now. */
export interface Repainted {
  data: IDisplayData['data'];
  saved: JSONObject;
}

export function findCell(notebook: INotebookModel, id: string): ICellModel | undefined {
  return [...notebook.cells].find(cell => cell.id === id);
}

export function deliver(notebook: INotebookModel, asking: ICellModel, delivery: Delivery): void {
  retireOtherRuns(notebook, asking, delivery.run);
  const delivered = new Set(receipt(asking).delivered);
  for (const cell of delivery.cells) {
    const { key } = cell.metadata[METADATA] as unknown as Stamp;
    const index = keys(notebook).indexOf(key);
    if (index < 0 && !delivered.has(key)) {
      insert(notebook, placeFor(notebook, asking, key, delivery.order), asking, cell);
    } else if (index >= 0 && isOutdated(notebook.cells.get(index), cell)) {
      notebook.sharedModel.deleteCell(index);
      insert(notebook, index, asking, cell);
    }
    delivered.add(key);
  }
  sign(asking, { delivered: [...delivered] });
}

export function record(asking: ICellModel, runs: CellRun[]): void {
  sign(asking, { runs });
}

/** The runs that a cell has recorded, or else the one whose cells it was last given. */
export function runsOf(asking: ICellModel): CellRun[] {
  const { runs, delivered } = receipt(asking);
  return runs ?? delivered.slice(-1).map(key => ({ run: { id: key.split('/')[0] } }));
}

/** Whether an output is the card of a run that is going on. */
export function isLive(output: IDisplayData): boolean {
  return !!label(output) && WIDGET in output.data;
}

/** A widget that has lost its kernel gives way to the HTML beside it. A kernel that lives sends it again. */
export function dropWidgets(notebook: INotebookModel): void {
  for (const { output, replace } of displays(notebook)) {
    if (isLive(output)) {
      const { [WIDGET]: _, ...data } = output.data;
      replace(data, { version: -1 });
    }
  }
}

/** The finished runs' cards, by their outlets. */
export function savedCards(notebook: INotebookModel): [string, JSONObject][] {
  const labels = [...displays(notebook)].map(({ output }) => label(output)!);
  return labels.filter(each => each.saved).map(each => [each.outlet, each.saved!]);
}

export function repaint(notebook: INotebookModel, cards: Record<string, Repainted>): void {
  for (const { output, replace } of displays(notebook)) {
    const card = cards[label(output)!.outlet];
    if (card) {
      replace(card.data, { saved: card.saved });
    }
  }
}

/** Every run's output in the notebook. */
function* displays(notebook: INotebookModel) {
  for (const cell of notebook.cells) {
    const outputs = (cell as ICodeCellModel).outputs;
    for (let index = 0; index < (outputs?.length ?? 0); index++) {
      const output = outputs.get(index).toJSON() as IDisplayData;
      const replace = (data: IDisplayData['data'], change: Partial<Label>) =>
        outputs.set(index, { ...output, data, metadata: { [METADATA]: { ...label(output), ...change } } });
      if (label(output)) {
        yield { output, replace };
      }
    }
  }
}

/** The keys of the cells that were delivered, and that the user has deleted since. */
export function deleted(notebook: INotebookModel, asking: ICellModel): string[] {
  const present = new Set(keys(notebook));
  return receipt(asking).delivered.filter(key => !present.has(key));
}

/** A page that didn't run the asking cell gets none of its output from Jupyter, so it is put there. */
export function show(asking: ICellModel, view: IDisplayData, executionHere?: string): void {
  const { execution, outlet } = label(view)!;
  const outputs = (asking as ICodeCellModel).outputs;
  const wasCleared = receipt(asking).execution === execution && !outputs?.length;
  if (outputs && executionHere !== execution && !wasCleared) {
    const kept = outputs.toJSON().filter(output => (label(output)?.execution ?? execution) === execution);
    const index = kept.findIndex(output => label(output)?.outlet === outlet);
    if (index < 0 || label(kept[index])!.version !== label(view)!.version) {
      kept[index < 0 ? kept.length : index] = view;
      outputs.fromJSON(kept);
      asking.trusted ||= kept.length === 1;
    }
  }
  sign(asking, { execution });
}

/** Unedited cells make way, unless their run is still the asking cell's or one that it builds on. */
function retireOtherRuns(notebook: INotebookModel, asking: ICellModel, run: string): void {
  const current = new Set([run, ...(receipt(asking).runs ?? []).flatMap(made => [made.run?.id, made.parent?.id])]);
  const old = [...notebook.cells].filter(cell => stamp(cell)?.asking === asking.id && !current.has(stamp(cell)!.run));
  const stepOf = (cell: ICellModel) => `${stamp(cell)!.run}/${stamp(cell)!.step}`;
  const editedSteps = new Set(old.filter(isEdited).map(stepOf));
  const retired = old.filter(cell => !editedSteps.has(stepOf(cell)));
  const retiredKeys = new Set(retired.map(cell => stamp(cell)!.key));
  for (const cell of retired) {
    notebook.sharedModel.deleteCell([...notebook.cells].indexOf(cell));
  }
  sign(asking, { delivered: receipt(asking).delivered.filter(key => !retiredKeys.has(key)) });
}

/** After the nearest earlier cell of the run, else before the nearest later one, else below the asking cell's own. */
function placeFor(notebook: INotebookModel, asking: ICellModel, key: string, order: string[]): number {
  const present = keys(notebook);
  const indexes = (wanted: string[]) => wanted.map(other => present.indexOf(other)).filter(index => index >= 0);
  const earlier = indexes(order.slice(0, order.indexOf(key))).pop();
  if (earlier !== undefined) {
    return earlier + 1;
  }
  const cells = [...notebook.cells];
  let below = cells.indexOf(asking) + 1;
  while (below < cells.length && stamp(cells[below])?.asking === asking.id) {
    below++;
  }
  return indexes(order)[0] ?? below;
}

function insert(notebook: INotebookModel, index: number, asking: ICellModel, cell: ICell): void {
  const mark = { ...(cell.metadata[METADATA] as object), asking: asking.id, checksum: checksum(cell.source as string) };
  notebook.sharedModel.insertCell(index, { ...cell, metadata: { ...cell.metadata, [METADATA]: mark } });
}

function isOutdated(present: ICellModel, latest: ICell): boolean {
  return !isEdited(present) && present.sharedModel.getSource() !== latest.source;
}

function isEdited(cell: ICellModel): boolean {
  return checksum(cell.sharedModel.getSource()) !== stamp(cell)?.checksum;
}

/** FNV-1a. The browser's own hashes are asynchronous, and absent over plain HTTP. */
function checksum(text: string): number {
  return [...text].reduce((hash, letter) => Math.imul(hash ^ letter.codePointAt(0)!, 0x01000193) >>> 0, 0x811c9dc5);
}

function keys(notebook: INotebookModel): (string | undefined)[] {
  return [...notebook.cells].map(cell => stamp(cell)?.key);
}

function stamp(cell: ICellModel): Stamp | undefined {
  const stored = cell.getMetadata(METADATA);
  return stored?.key ? stored : undefined;
}

function label(output: IOutput): Label | undefined {
  return (output.metadata as Record<string, Label> | undefined)?.[METADATA];
}

function receipt(asking: ICellModel): Receipt {
  const stored = asking.getMetadata(METADATA);
  return stored?.asking === asking.id && stored.delivered ? stored : { asking: asking.id, delivered: [] };
}

function sign(asking: ICellModel, change: Partial<Receipt>): void {
  asking.setMetadata(METADATA, { ...receipt(asking), ...change });
}
