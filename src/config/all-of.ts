/** Like `Promise.all`, but nothing is still running when it throws. */
export async function allOf<Work extends unknown[]>(...work: Work): Promise<{ [At in keyof Work]: Awaited<Work[At]> }> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
