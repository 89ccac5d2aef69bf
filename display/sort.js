const header = event.target.closest('th[data-ranks]');
if (!header) return;
const body = this.tBodies[0], rows = this.unsorted ??= [...body.rows], ranks = header.dataset.ranks.split(' ');
const sign = header.sign === 1 ? -1 : header.sign === -1 ? 0 : 1;
for (const other of header.parentNode.cells) {
  other.sign = other === header ? sign : 0;
  other.querySelector('small').textContent = [' ▼', '', ' ▲'][other.sign + 1];
}
body.append(...[...rows.keys()].sort((a, b) => sign * (ranks[a] - ranks[b])).map(i => rows[i]));
this.parentNode.nextSibling.lastChild.textContent = sign ? ' · sorting only the rows shown' : '';
