/* global document */

import { follow } from './connection.js';

const PHASES = ['Running', 'Pending', 'Succeeded', 'Failed', 'Unknown'];
const STATES = { syncing: 'listing pods', live: 'live', retrying: 'watch broken', offline: 'offline' };
const numbers = new Intl.NumberFormat('en');
const times = new Intl.DateTimeFormat('en', { timeStyle: 'medium', hourCycle: 'h23' });

const byId = (id) => document.getElementById(id);
const copyOf = (template) => byId(template).content.firstElementChild.cloneNode(true);

/** Writes only what differs, so a selection survives. What comes from the cluster goes in as text, never as markup. */
function set(element, properties) {
  for (const [name, value] of Object.entries(properties)) if (element[name] !== value) element[name] = value;
}

function setText(element, textContent) {
  set(element, { textContent });
}

/** Gives a function that applies changes to a list. A row stays where `place` put it, until its entry is gone. */
function listOf(template, place, show) {
  const rows = new Map();
  return (changes = {}, isWhole) => {
    for (const [key, row] of rows) {
      if (isWhole ? Object.hasOwn(changes, key) : changes[key] !== null) continue;
      row.remove();
      rows.delete(key);
    }
    for (const [key, entry] of Object.entries(changes)) {
      if (entry === null) continue;
      if (!rows.has(key)) place(rows.set(key, copyOf(template)).get(key), key);
      show(rows.get(key), key, entry);
    }
  };
}

function placeByName(row, name) {
  let previous = byId('namespaces').lastElementChild;
  while (previous?.querySelector('.name').textContent > name) previous = previous.previousElementSibling;
  if (previous) previous.after(row);
  else byId('namespaces').prepend(row);
}

function showNamespace(row, name, { pods, stuck, ...counts }) {
  set(row.querySelector('.name'), { textContent: name, title: name });
  const size = `${numbers.format(pods)} ${pods === 1 ? 'pod' : 'pods'}`;
  setText(row.querySelector('.size'), stuck ? `${numbers.format(stuck)} stuck of ${size}` : size);
  for (const phase of PHASES) {
    const count = counts[phase];
    const [part, label] = row.getElementsByClassName(phase);
    set(part, { hidden: !count });
    set(part.style, { flexGrow: String(count) });
    setText(label, count ? `${numbers.format(count)} ${phase}` : '');
  }
}

function showStory(row, key, steps) {
  const [namespace, pod] = key.split('/');
  set(row.querySelector('.name'), { title: key });
  setText(row.querySelector('.namespace'), namespace);
  setText(row.querySelector('.pod'), pod);
  const list = row.querySelector('ol');
  while (list.children.length > steps.length) list.lastElementChild.remove();
  for (const [index, { time, type, text }] of steps.entries()) {
    const step = list.children[index] ?? list.appendChild(copyOf('step'));
    set(step, { className: type });
    setText(step.querySelector('time'), times.format(time));
    setText(step.querySelector('.type'), type);
    setText(step.querySelector('.text'), text);
  }
}

function showState(state, problem = '') {
  set(document.body.dataset, { state });
  setText(byId('state'), STATES[state]);
  setText(byId('problem'), problem && `${problem} What you see may be out of date. Trying again…`);
}

function showSummary({ cluster, watch, error, ...counts }) {
  setText(byId('cluster'), `${cluster} cluster`);
  showState(watch, watch === 'retrying' ? `The server cannot watch the cluster (${error}).` : '');
  for (const cell of document.querySelectorAll('dd')) {
    setText(cell, cell.id in counts ? numbers.format(counts[cell.id]) : '–');
  }
  set(byId('Unknown').parentElement, { hidden: !counts.Unknown });
}

const updateNamespaces = listOf('namespace', placeByName, showNamespace);
const updateStories = listOf('story', (row) => byId('stories').prepend(row), showStory);
let summary = {};

follow(
  'events',
  (event) => {
    summary = event.whole ? event.summary : { ...summary, ...event.summary };
    showSummary(summary);
    updateNamespaces(event.namespaces, event.whole);
    updateStories(event.stories, event.whole);
  },
  () => showState('offline', 'The dashboard’s server does not answer.'),
);
