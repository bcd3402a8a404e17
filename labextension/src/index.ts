/** The plugins that nbagents adds to JupyterLab and Notebook. */

import runs from './runs';

export default [runs];
