// The same steps as in `arena`.
export { default } from '../arena/steps';
