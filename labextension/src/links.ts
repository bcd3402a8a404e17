/** A card's links. JupyterLab would show a tab as it was, and open Office files of an untrusted notebook as text. */

import type { JupyterFrontEnd } from '@jupyterlab/application';
import type { NotebookPanel } from '@jupyterlab/notebook';

/** Undefined for a file outside the folder that Jupyter serves. */
function serverPath(notebook: string, link: string): string | undefined {
  const parts = notebook.split('/').slice(0, -1);
  for (const part of link.split('/')) {
    if (part !== '..') {
      parts.push(part);
    } else if (parts.pop() === undefined) {
      return undefined;
    }
  }
  return parts.join('/');
}

async function open(app: JupyterFrontEnd, notebook: string, link: string): Promise<void> {
  const path = serverPath(notebook, link);
  if (path === undefined) {
    const message = `${link} is outside the folder that Jupyter serves. Open it from your file manager.`;
    await app.commands.execute('apputils:notify', { message, type: 'warning', options: { autoClose: 10000 } });
  } else if (/\.(docx|pptx|xlsx)$/.test(path)) {
    const url = new URL(await app.serviceManager.contents.getDownloadUrl(path), location.href);
    url.searchParams.set('at', String(Date.now())); // Or the browser may give the copy in its cache.
    Object.assign(document.createElement('a'), { href: url.href, download: '' }).click();
  } else {
    const context = (await app.commands.execute('docmanager:open', { path }))?.context;
    if (context?.isReady && !context.model.dirty) {
      await context.revert();
    }
  }
}

export function openFilesAsTheyAre(app: JupyterFrontEnd, panel: NotebookPanel): void {
  const onClick = (event: MouseEvent) => {
    const link = (event.target as Element).closest<HTMLAnchorElement>('a.nba-file');
    if (link) {
      event.preventDefault();
      event.stopPropagation();
      void open(app, panel.context.path, link.title);
    }
  };
  panel.node.addEventListener('click', onClick, true);
}
