/** The plugins that nbagents adds to JupyterLab and Notebook. */

import help from './help';
import runs from './runs';

export default [runs, help];
