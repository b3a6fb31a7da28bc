export function formatAmount(cents) {
  const dollars = Math.floor(cents / 100);
  return `$${dollars}.${cents % 100}`;
}
