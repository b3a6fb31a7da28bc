export function parseAmount(text) {
  const dollars = Number.parseFloat(text);
  return Math.round(dollars * 100);
}
