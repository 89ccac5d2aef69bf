const button = event.target.closest('button');
if (!button) return;
const steps = this.parentNode.querySelectorAll('.matchbook-step > details');
const at = this.at = (this.at ?? 0) + Number(button.value);
const [previous, next] = this.querySelectorAll('button');
previous.disabled = at === 0;
next.disabled = at === steps.length - 1;
this.querySelector('output').textContent = steps[at].querySelector('.matchbook-position').textContent;
this.lastChild.replaceWith(Object.assign(steps[at].cloneNode(true), {open: true}));
