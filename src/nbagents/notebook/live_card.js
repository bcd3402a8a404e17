// A run's live card. A form is edited here, and sent whole in one message; forms.py has its shape.

const PARTS_BELOW = ['steps', 'activity', 'notices', 'usage', 'scripts'];
const DRAFTS = 'nbagents:draft:';
const DRAFT_MILLISECONDS = 7 * 24 * 3600 * 1000;
const REPLY_MILLISECONDS = 4000;
const NO_REPLY =
  'The kernel has not answered. If it is busy, this goes through when it is free. ' +
  'If it was restarted, run this cell again: what you typed is kept.';

/** Children that are strings become text, never markup. */
function element(tag, kind, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), kind ? { className: `nba-${kind}` } : {}, properties);
  made.append(...children.filter(Boolean));
  return made;
}

function button(label, onclick, kind = 'button') {
  return element('button', kind, { type: 'button', onclick }, label);
}

/** What was typed, kept in the browser so that it outlives the view, the page and the kernel. */
const drafts = {
  // For a frame that may not use storage.
  inMemory: (globalThis.nbagentsDrafts ??= new Map()),
  load(key) {
    try {
      for (const name of Object.keys(localStorage).filter(name => name.startsWith(DRAFTS))) {
        if (Date.now() - JSON.parse(localStorage[name]).saved > DRAFT_MILLISECONDS) {
          localStorage.removeItem(name);
        }
      }
      return this.inMemory.get(key) ?? JSON.parse(localStorage[DRAFTS + key]).values;
    } catch {
      return this.inMemory.get(key);
    }
  },
  save(key, values) {
    this.inMemory.set(key, values);
    try {
      localStorage[DRAFTS + key] = JSON.stringify({ saved: Date.now(), values });
    } catch {}
  }
};

function stepsSection(section, steps, { change }) {
  const list = element('div', 'checklist');
  const isSettled = step => step.state !== 'pending';
  const canSwap = upper => {
    const [first, second] = [steps[upper], steps[upper + 1]];
    return first && second && !isSettled(first) && !isSettled(second) && !second.depends_on.includes(first.number);
  };
  const noteOn = step => {
    const places = steps.flatMap((other, at) => (other.selected && step.depends_on.includes(other.number) ? [at + 1] : []));
    return isSettled(step) ? step.state : places.length ? `builds on ${places.join(', ')}` : '';
  };
  const showNotes = () => list.querySelectorAll('.nba-muted').forEach((note, at) => (note.textContent = noteOn(steps[at])));

  function row(step, index) {
    const isFixed = isSettled(step) || !section.free;
    const field = (tag, name, properties) =>
      element(tag, '', {
        ...properties,
        value: step[name],
        disabled: isFixed,
        oninput: event => {
          step[name] = event.target.value;
          change(steps);
        }
      });
    const mover = (arrow, title, upper, to) => {
      const move = () => {
        steps.splice(upper, 2, steps[upper + 1], steps[upper]);
        redraw();
        list.children[to].querySelector(`[title="${title}"]`).focus();
      };
      return Object.assign(button(arrow, move), { title, ariaLabel: title, disabled: !canSwap(upper) });
    };
    const tick = element('input', '', {
      type: 'checkbox',
      title: 'Run this step',
      checked: step.selected,
      disabled: isSettled(step),
      onchange: () => {
        step.selected = tick.checked;
        showNotes();
        change(steps);
      }
    });
    const words = element(
      'div',
      'words',
      {},
      field('input', 'title', { type: 'text', placeholder: 'A title for the step' }),
      (step.task || !isFixed) && field('textarea', 'task', { rows: 1, placeholder: 'What to work out' })
    );
    const movers = [mover('↑', 'Move up', index - 1, index - 1), mover('↓', 'Move down', index, index + 1)];
    return element('div', 'step', {}, tick, words, element('div', 'muted'), ...movers);
  }

  function draw() {
    list.replaceChildren(...steps.map(row));
    showNotes();
  }

  function redraw() {
    draw();
    change(steps);
  }

  function add() {
    const number = Math.max(0, ...steps.map(step => step.number)) + 1;
    steps.push({ number, title: '', task: '', selected: true, state: 'pending', depends_on: [] });
    redraw();
    list.lastChild.querySelector('input[type=text]').focus();
  }

  draw();
  return element('div', '', {}, list, section.free && button('+ Add a step', add, 'add'));
}

function wordsSection(section, text, { change, submit }) {
  const hint = element('div', 'muted', { hidden: !text.trim() }, section.hint);
  const send = () => (box.value.trim() ? submit(section.action) : box.focus());
  const box = element('textarea', 'box', {
    rows: 1,
    value: text,
    placeholder: section.placeholder,
    oninput: () => {
      hint.hidden = !box.value.trim();
      change(box.value);
    },
    onkeydown: event => {
      // Enter also ends a word in an input method.
      if (event.key === 'Enter' && !event.shiftKey && !event.isComposing && event.keyCode !== 229) {
        event.preventDefault();
        send();
      }
    }
  });
  const actions = element('div', 'actions', {}, box, button(section.action, send, section.primary ? 'primary' : 'button'));
  return element('div', '', {}, section.prompt && element('div', 'message', {}, section.prompt), actions, hint);
}

function choicesSection(section, chosen, { change }) {
  const hint = element('div', 'muted', { hidden: Boolean(chosen) }, section.hint);
  const name = `${section.name} ${Math.random()}`; // The card may be shown twice on a page.
  const rows = section.choices.map(({ label, setting }) => {
    const onchange = () => {
      hint.hidden = true;
      change(setting);
    };
    return element('label', 'choice', {}, element('input', '', { type: 'radio', name, checked: setting === chosen, onchange }), label);
  });
  return element('div', 'question', { role: 'radiogroup', ariaLabel: section.prompt }, element('div', '', {}, section.prompt), ...rows, hint);
}

function ticksSection(section, ticks, { change }) {
  const boxes = section.rows.map((_, at) =>
    element('input', '', {
      type: 'checkbox',
      onchange: event => {
        ticks[at] = event.target.checked;
        show();
        change(ticks);
      }
    })
  );
  const show = () =>
    section.rows.forEach(({ follows }, at) => {
      boxes[at].disabled = follows.length > 0 && !follows.some(other => ticks[other]);
      boxes[at].checked = ticks[at] && !boxes[at].disabled;
    });
  const rows = section.rows.map(({ heading, details }, at) => {
    const lines = details.map(line => element('div', 'muted', {}, line));
    return element('label', 'step nba-amendment', {}, boxes[at], element('div', 'words', {}, element('b', '', {}, heading), ...lines));
  });
  show();
  return element('div', 'checklist', { role: 'group', ariaLabel: 'Changes to the finished work' }, ...rows);
}

function classesSection(section, changed, { change }) {
  const row = ({ key, label, kind }) => {
    const options = Object.entries(section.kinds).map(([value, name]) =>
      element('option', '', { value, selected: value === (changed[key] ?? kind) }, name)
    );
    const onchange = event => change(Object.assign(changed, { [key]: event.target.value }));
    return element('label', 'class', {}, element('span', '', {}, label), element('select', '', { ariaLabel: label, onchange }, ...options));
  };
  const list = element('div', 'classes');
  // A table may have thousands of columns, so they are drawn only when they are asked for.
  const ontoggle = () => list.firstChild || list.append(...section.rows.map(row));
  const summary = element('summary', '', {}, section.prompt, element('span', 'link', {}, 'change'));
  const open = section.rows.some(({ key, kind }) => (changed[key] ?? kind) !== kind);
  return element('details', 'personal', { ontoggle, open }, summary, list);
}

/** Each draws one kind of section from its value, and calls `change` with the new one. */
const SECTIONS = { steps: stepsSection, words: wordsSection, choices: choicesSection, ticks: ticksSection, classes: classesSection };

function formView(form, send) {
  const proposed = Object.fromEntries(form.sections.map(section => [section.name, section.value]));
  const values = structuredClone({ ...proposed, ...drafts.load(form.draft) });
  const problem = element('div', 'problem', { role: 'alert' }, form.problem);
  const fields = element('fieldset', 'form');
  const submit = action => {
    // Locked, since what is typed from now on would not be sent.
    fields.disabled = true;
    setTimeout(() => (problem.textContent = NO_REPLY), REPLY_MILLISECONDS);
    send({ kind: 'reply', form: form.id, action, values });
  };
  const sections = form.sections.map(section => {
    const change = value => drafts.save(form.draft, Object.assign(values, { [section.name]: value }));
    return SECTIONS[section.kind](section, values[section.name], { change, submit });
  });
  const actions = form.actions.map(label => button(label, () => submit(label), label === 'Cancel' ? 'button' : 'primary'));
  fields.append(...sections, problem, element('div', 'actions', {}, ...actions, element('div', 'muted', {}, form.note)));
  fields.dataset.lmSuppressShortcuts = 'true';
  return fields;
}

function render({ model, el }) {
  const send = message => {
    try {
      model.send(message);
    } catch {} // The kernel is gone, which a form says when no answer comes.
  };
  const places = Object.fromEntries(['heading', 'context', ...PARTS_BELOW].map(name => [name, element('div')]));
  const stop = button('Stop', () => send({ kind: 'stop' }));
  const prompt = element('div');
  const shown = {};
  const handlers = {
    'change:parts': () => {
      for (const [name, html] of Object.entries(model.get('parts'))) {
        // Writing the same again would fold what the user has opened.
        if (shown[name] !== html) {
          places[name].innerHTML = shown[name] = html;
        }
      }
    },
    'change:stop_button': () => {
      stop.hidden = model.get('stop_button') === 'hidden';
      stop.disabled = model.get('stop_button') === 'pressed';
    },
    'change:form': () => prompt.replaceChildren(...(model.get('form').id ? [formView(model.get('form'), send)] : [])),
    'msg:custom': () => send({ kind: 'here' })
  };
  const top = element('div', 'top', {}, places.heading, stop);
  el.innerHTML = model.get('styles');
  el.append(element('div', 'card', {}, top, places.context, prompt, ...PARTS_BELOW.map(name => places[name])));
  for (const [event, handle] of Object.entries(handlers)) {
    model.on(event, handle);
    handle();
  }
  return () => {
    Object.entries(handlers).forEach(([event, handle]) => model.off(event, handle));
    send({ kind: 'removed' });
  };
}

export default { render };
