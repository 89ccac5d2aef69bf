const panel = this.querySelector('.matchbook-sql'), pointed = event.target.closest('[data-sql]');
if (pointed === this.pointed) return;
this.pointed = pointed;
this.floating?.remove();

/* Places count bytes, and alternate between where a highlight starts and where it ends. */
const bytes = new TextEncoder().encode(panel.textContent);
const cuts = [0, ...(pointed?.dataset.sql.split(' ') ?? []), bytes.length];
panel.replaceChildren(...cuts.slice(1).map((end, i) => {
  const text = new TextDecoder().decode(bytes.slice(cuts[i], end));
  if (i % 2 === 0) return text;
  const mark = Object.assign(document.createElement('mark'), {textContent: text});
  mark.style.cssText = 'color:inherit;background:rgba(255,190,0,0.4);border-radius:2px';
  return mark;
}));
if (!pointed) return;

const reveal = box => {
  const top = () => box.querySelector('mark').getClientRects()[0];
  box.scrollTop += (top()?.top ?? 0) - box.getBoundingClientRect().top - box.clientHeight / 3;
  return top();
};
const at = reveal(panel);
if (at && panel.contains(document.elementFromPoint(at.left + 1, at.top + 1))) return;

/* The SQL is out of sight, so a copy floats in the corner that is farther from the pointer. */
const floating = this.floating = Object.assign(panel.cloneNode(true), {className: 'matchbook-floating', popover: 'manual'});
floating.style.cssText += ';margin:0;padding:8px;max-width:min(640px,60vw);pointer-events:none;color:inherit;' +
  'background:var(--jp-layout-color1,Canvas);border:1px solid #888;border-radius:6px;box-shadow:0 2px 12px #0005;' +
  (event.clientY < innerHeight / 2 ? 'inset:auto 24px 32px auto' : 'inset:32px 24px auto auto');
this.append(floating);
floating.showPopover();
reveal(floating);
