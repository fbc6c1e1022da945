/* global document, EventSource */

// Whatever comes from the cluster goes into the page as a text node, never as markup.

const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function showState(state, problem = '') {
  document.body.dataset.state = state;
  byId('state').textContent = state;
  byId('problem').textContent = problem;
}

function showCount(id, count) {
  byId(id).textContent = count?.toLocaleString('en') ?? '–';
}

function showNamespaces(namespaces) {
  const sum = (count) => namespaces?.reduce((total, namespace) => total + count(namespace), 0);
  showCount(
    'pods',
    sum(({ pods }) => pods),
  );
  showCount(
    'running',
    sum(({ pods, notRunning }) => pods - notRunning),
  );
  showCount(
    'not-running',
    sum(({ notRunning }) => notRunning),
  );

  const most = Math.max(...(namespaces ?? []).map(({ pods }) => pods));
  byId('namespaces').replaceChildren(...(namespaces ?? []).map((namespace) => namespaceRow(namespace, most)));
}

function namespaceRow({ name, pods, notRunning }, most) {
  const part = (className, count) => {
    const made = element('span', className);
    made.style.width = `${(100 * count) / most}%`;
    return made;
  };
  const bar = element('span', 'bar', part('running', pods - notRunning), part('not-running', notRunning));
  Object.assign(bar, { role: 'img', ariaLabel: `${notRunning} not running` });
  return element('li', '', element('span', 'name', name), bar, element('span', 'count', pods.toLocaleString('en')));
}

function outcomeRow({ key, type, detail }) {
  return element(
    'li',
    '',
    element('span', `type ${type}`, type),
    element('span', 'key', key),
    element('span', 'detail', detail),
  );
}

const events = new EventSource('events');

events.addEventListener('message', ({ data }) => {
  const { cluster, watch, namespaces, totals, latest } = JSON.parse(data);
  byId('cluster').textContent = `${cluster} cluster`;
  showState(watch.state, watch.error);
  showNamespaces(namespaces);
  for (const type of ['done', 'retrying', 'failed']) showCount(type, totals[type]);
  byId('latest').replaceChildren(...latest.map(outcomeRow));
});

events.addEventListener('error', () => showState('offline', 'The dashboard’s server does not answer. Trying again…'));
